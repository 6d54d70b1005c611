"""Work that may take long: it shows its progress, and a key stops it."""

from __future__ import annotations

from collections.abc import Callable, Generator
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from msgspec import Struct

if TYPE_CHECKING:
    from backprop_tui.screen.app import StepperApp

Result = TypeVar("Result")
# Work that ends within this is done before the key's paint, and never shows progress.
_AT_ONCE = 0.03
_PROGRESS_EVERY = 0.2


class _Job(Struct):
    work: Generator[Any, None, Any]
    describe: Callable[[Any], str]
    on_done: Callable[[Any], None]
    latest: Any = None


class Jobs:
    """One at a time: a newer one stops the older."""

    def __init__(self, app: StepperApp) -> None:
        self._app = app
        self._job: _Job | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    @property
    def progress(self) -> str:
        return self._job.describe(self._job.latest) if self._job else ""

    def start(
        self,
        work: Generator[Any, None, Result],
        describe: Callable[[Any], str],
        on_done: Callable[[Result], None] = lambda result: None,
    ) -> None:
        """`work` yields every few milliseconds, and `describe` puts what it yields into words."""
        self.stop()
        job = self._job = _Job(work, describe, on_done)
        due = monotonic() + _AT_ONCE
        while self._advance(job):
            if monotonic() > due:
                self._app.run_worker(self._finish(job))
                return

    def stop(self) -> None:
        job, self._job = self._job, None
        if job:
            job.work.close()

    def _advance(self, job: _Job) -> bool:
        self._job = None
        try:
            with np.errstate(all="ignore"):
                job.latest = next(job.work)
        except StopIteration as done:
            job.on_done(done.value)
            return False
        self._job = job
        return True

    async def _finish(self, job: _Job) -> None:
        shown = monotonic()
        while self._job is job:
            await self._app.pace.breathe()
            if self._job is job:
                with self._app.reporting_errors():
                    self._advance(job)
            if monotonic() > shown + _PROGRESS_EVERY:
                shown = monotonic()
                self._app.painter.show()
        self._app.settle()
