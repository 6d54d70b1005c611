"""Every action by name."""

from backprop_tui.dialogs.chooser import Chooser, Entry
from backprop_tui.screen.app import StepperApp


def open_palette(app: StepperApp) -> None:
    # Those without a key of their own come first, since this is the only way to them.
    actions = sorted(app.actions, key=lambda action: bool(action.keys))
    entries = [Entry(f"{action.title:<58} {' '.join(action.keys)}", action) for action in actions]
    app.ask(Chooser("Actions", entries), app.start)
