"""A page to read."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widget import Widget

from backprop_tui.dialogs.dialog import Dialog


class Reader(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q,x,enter,question_mark", "cancel"),
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
        Binding("space", "scroll(15)"),
    ]
    keys = "↑↓ scroll  enter or esc close"

    def __init__(self, title: str, *parts: Widget) -> None:
        super().__init__(title)
        self._page = VerticalScroll(*parts)

    def contents(self) -> Iterable[Widget]:
        yield self._page

    def action_scroll(self, rows: int) -> None:
        self._page.scroll_relative(y=rows, animate=False)
