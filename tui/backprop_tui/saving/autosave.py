"""Keeps each stepper's work in a file of its own. It knows nothing of the screen."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from backprop_engine.errors import InputError
from backprop_tui.saving import state
from backprop_tui.saving.claim import Claim
from backprop_tui.saving.folder import new_path, usual_folder
from backprop_tui.saving.label import KEY as LABEL_KEY
from backprop_tui.saving.label import Label, label_from
from backprop_tui.stepper.stepper import Stepper

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from backprop_engine.storage.saving import Snapshot

# From a change to its save. With the write, well within five seconds.
DELAY = 1.5


class _Work(Struct, eq=False):
    stepper: Stepper
    claim: Claim
    label: Label
    # What the last snapshot held, or what there was at first.
    mark: object
    unwritten: Snapshot | None = None


class Autosave:
    """Other features keep their state in `run.extras`, which is saved with the rest."""

    def __init__(self, folder: Path | None = None, label: Label | None = None) -> None:
        """`label` is for the first stepper that it follows."""
        self.folder, self._label = folder or usual_folder(), label or Label()
        # Why the last save failed, until one succeeds.
        self.problem = ""
        # What the student has yet to be told. `on_news` is called, on any thread, as it comes.
        self.news: deque[str] = deque()
        self.on_news: Callable[[], object] = lambda: None
        self.has_saved = False
        self._works: list[_Work] = []
        self._writing: Future[None] | None = None

    @property
    def stepper(self) -> Stepper | None:
        return self._works[-1].stepper if self._works else None

    @property
    def path(self) -> Path:
        return self._works[-1].claim.path

    @property
    def is_behind(self) -> bool:
        return bool(self._works) and _mark(self._works[-1].stepper) != self._works[-1].mark

    def follow(self, stepper: Stepper, path: Path | None = None) -> None:
        """From now on saves this one, once it has changed: over `path`, or under a new name."""
        if stepper is not self.stepper:
            self._leave()
            claim = Claim(path or new_path(self.folder, stepper.run.lesson.title))
            self._works.append(_Work(stepper, claim, self._label, _mark(stepper)))

    def resume(self, path: Path) -> Stepper:
        """Opens saved work and follows it. Work that is open elsewhere goes on as a copy."""
        from backprop_engine.storage.loading import load_run

        self.save_now()
        earlier = next((work for work in self._works if work.claim.path == path), None)
        if earlier:
            self._works.remove(earlier)
            self._leave()
            self._works.append(earlier)
            return earlier.stepper
        claim = Claim(path)
        # Where nothing can be written, the first save says so.
        with suppress(OSError):
            if not claim.take():
                claim = self._apart(claim)
        try:
            run = load_run(path)
        except InputError:
            claim.release()
            raise
        label = label_from(run.extras.pop(LABEL_KEY, None))
        stepper = state.restored(run, run.extras.pop(state.KEY, None))
        self._leave()
        self._works.append(_Work(stepper, claim, label, _mark(stepper)))
        return stepper

    def save(self, *, always: bool = False) -> None:
        """Takes a snapshot if anything has changed, and leaves the writing to a thread."""
        if self.is_behind or (always and self._works):
            from backprop_engine.storage.saving import snapshot

            work = self._works[-1]
            extras = {state.KEY: state.chosen_in(work.stepper), LABEL_KEY: work.label}
            work.unwritten, work.mark = snapshot(work.stepper.run, extras), _mark(work.stepper)
            self._writing = self._writer.submit(self._write, tuple(self._works))
        elif self.problem:
            self._writing = self._writer.submit(self._write, tuple(self._works))

    def save_now(self) -> bool:
        """Returns once all is on the disk, or with False if that failed: see `problem`."""
        self.save()
        if self._writing:
            self._writing.result()
        return not self.problem

    def close(self) -> None:
        try:
            self.save_now()
        finally:
            for work in self._works:
                work.claim.release()
            if self._writing:
                self._writer.shutdown()

    def _leave(self) -> None:
        """Work that could not be written stays, to be tried again with each later save."""
        self.save_now()
        self._label = Label() if self._works else self._label
        for work in [work for work in self._works if not work.unwritten]:
            work.claim.release()
            self._works.remove(work)

    @cached_property
    def _writer(self) -> Executor:
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(1)

    def _write(self, works: tuple[_Work, ...]) -> None:
        problem = ""
        for work in works:
            if not (snapshot := work.unwritten):
                continue
            try:
                while not work.claim.take():
                    work.claim = self._apart(work.claim)
                snapshot.write(work.claim.path, force=True, private=True)
            except (OSError, InputError) as error:
                reason = getattr(error.__cause__ or error, "strerror", error)
                problem = f"Your work is not saved: {reason} ({work.claim.path.parent})."
            else:
                self.has_saved = True
                if work.unwritten is snapshot:
                    work.unwritten = None
        before, self.problem = self.problem, problem
        if problem != before:
            self._report(problem or "Your work is saved again.")

    def _report(self, text: str) -> None:
        self.news.append(text)
        self.on_news()

    def _apart(self, claim: Claim) -> Claim:
        self._report("This work is open in another terminal too. Yours is saved apart from it.")
        return Claim(new_path(claim.path.parent, claim.path.stem))


def _mark(stepper: Stepper) -> object:
    run = stepper.run
    branches = [branch.edits for branch in run.branches]
    progress = run.timeline.reached if stepper.is_travelling else None
    where = (run.position, run.branches.index(run.timeline), progress)
    return where, branches, state.chosen_in(stepper), json.dumps(run.extras)
