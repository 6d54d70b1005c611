"""Runs the app in this terminal."""

from collections.abc import Callable

from backprop_tui.screen.app import StepperApp
from backprop_tui.screen.mode import Mode
from backprop_tui.stepper.stepper import Stepper


def launch(
    stepper: Stepper | None,
    mode: Mode | None = None,
    on_start: Callable[[StepperApp], object] | None = None,
) -> None:
    StepperApp(stepper, mode, on_start).run()
