"""The frame that every dialog has."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from backprop_engine.text import printable

Answer = TypeVar("Answer")


def as_text(text: str) -> Content:
    """Users' text, safe from markup and from escape codes."""
    return Content("\n".join(map(printable, text.splitlines())))


class Dialog(ModalScreen[Answer | None]):
    """It closes with an answer, or with None if it is cancelled."""

    CSS_PATH = Path(__file__).with_name("dialogs.tcss")
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel")]
    keys = "esc close"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def contents(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        frame = Vertical(*self.contents(), id="frame")
        frame.border_title, frame.border_subtitle = as_text(self._heading), as_text(self.keys)
        yield frame

    def close(self, answer: Answer | None) -> None:
        # Two quick keys may both arrive before the dialog has gone.
        if self.is_active:
            self.dismiss(answer)

    def action_cancel(self) -> None:
        self.close(None)
