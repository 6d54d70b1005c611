"""Saves the app's work soon after each change. While nothing changes, no timer runs."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from backprop_tui.saving.autosave import DELAY

if TYPE_CHECKING:
    from backprop_tui.screen.app import StepperApp


class Watcher:
    """Make it on the app's own loop."""

    def __init__(self, app: StepperApp) -> None:
        self._app, self._is_due = app, False
        loop = asyncio.get_running_loop()
        app.autosave.on_news = lambda: loop.call_soon_threadsafe(self._report)
        loop.call_soon(self._report)

    def __call__(self) -> None:
        app = self._app
        app.autosave.follow(app.stepper)
        app.stepper.tab = app.desk.index
        if not self._is_due and (app.jobs.is_busy or app.autosave.is_behind):
            self._is_due = True
            app.set_timer(DELAY, self._save)

    def _save(self) -> None:
        self._is_due = False
        self._app.autosave.save()
        # Long work goes on without a word to the watchers.
        self()

    def _report(self) -> None:
        app = self._app
        while app.autosave.news:
            app.tell(app.autosave.news.popleft(), "warning")
            app.painter.show()
