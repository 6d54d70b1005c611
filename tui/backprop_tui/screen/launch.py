"""Runs the app in this terminal, and saves its work."""

from collections.abc import Callable

from backprop_tui.saving.autosave import Autosave
from backprop_tui.saving.notices import say_farewell, work_to_resume
from backprop_tui.saving.watching import Watcher
from backprop_tui.screen.app import StepperApp
from backprop_tui.screen.mode import Mode
from backprop_tui.stepper.stepper import Stepper

_RESUMABLE = "R lists saved work to resume"


def launch(
    stepper: Stepper | None,
    mode: Mode | None = None,
    on_start: Callable[[StepperApp], object] | None = None,
    *,
    autosave: Autosave | None = None,
    ascii: bool = False,
) -> None:
    """Whatever stepper the app opens is saved, by default in the user's own folder.

    After a hang-up or a signal it raises SystemExit, with the work saved.
    """
    saver = autosave or Autosave()

    def start(app: StepperApp) -> None:
        app.watchers.append(Watcher(app))
        if stepper and stepper is not saver.stepper:
            saver.follow(stepper)
            if work_to_resume(saver):
                app.headline = _RESUMABLE
        if on_start:
            on_start(app)

    def finish() -> None:
        saver.on_news = lambda: None
        try:
            # Training that a signal cut short goes on when the work is resumed.
            if not app.ending_signal:
                app.jobs.stop()
        finally:
            saver.close()
        say_farewell(saver)

    app = StepperApp(stepper, mode, start)
    app.autosave = saver
    app.run_here(ascii=ascii, finish=finish)
