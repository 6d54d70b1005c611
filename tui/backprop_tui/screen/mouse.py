"""What the mouse does on the main screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual import events

from backprop_tui.screen.desk import item_at
from backprop_tui.screen.painter import TAB_ROW

if TYPE_CHECKING:
    from backprop_tui.screen.app import StepperApp


def use_mouse(app: StepperApp, event: events.MouseEvent) -> None:
    x, y, stepper = event.screen_x, event.screen_y, app.stepper
    item = item_at(app.board.rows[y], x) if 0 <= y < len(app.board.rows) else None
    if y == TAB_ROW and item is not None and isinstance(event, events.MouseDown):
        app.perform(lambda: app.desk.show_tab(app.desk.entries[item].name))
    if not (found := app.desk.pane_at(x, y)):
        return
    pane, column = found
    if isinstance(event, events.MouseDown):
        app.desk.tab.focus = pane if pane.takes_focus else app.desk.tab.focus
        app.perform(lambda: pane.click(stepper, item, column))
    elif isinstance(event, events.MouseScrollDown | events.MouseScrollUp):
        down = 1 if isinstance(event, events.MouseScrollDown) else -1
        app.perform(lambda: pane.move(stepper, 0, down))
    elif isinstance(event, events.MouseMove) and item is not None and pane.hover(stepper, item):
        app.settle()
