"""Goes on from saved work, on the screen."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from backprop_engine.errors import InputError
from backprop_tui.saving.shelf import SavedWork, saved_work
from backprop_tui.screen.desk import loaded
from backprop_tui.screen.mode import Mode
from backprop_tui.stepper.stepper import Stepper

if TYPE_CHECKING:
    from backprop_tui.screen.app import StepperApp

# Work with such a key in `run.extras` opens through that "module:function" of (app, stepper).
OPENERS = {"practice": "practice.opening:resume"}


def offer(app: StepperApp, works: Sequence[SavedWork]) -> None:
    from backprop_tui.dialogs.chooser import Chooser, Entry

    entries = [Entry(str(work), work.path, work.about) for work in works]
    app.ask(Chooser("Resume saved work", entries), lambda path: resume(app, path))


def offer_all(app: StepperApp) -> None:
    app.autosave.save_now()
    if not (works := saved_work(app.autosave.folder)):
        raise InputError("There is no saved work yet. It is saved as you go.")
    offer(app, works)


def resume(app: StepperApp, path: Path) -> None:
    app.jobs.stop()
    go_on(app, app.autosave.resume(path))


def go_on(app: StepperApp, stepper: Stepper) -> None:
    app.tell(f"Resumed at step {stepper.place.step:,}.  ? help  q quit")
    if opener := next((OPENERS[key] for key in stepper.run.extras if key in OPENERS), None):
        loaded(opener)(app, stepper)
    else:
        app.open(stepper, Mode())
