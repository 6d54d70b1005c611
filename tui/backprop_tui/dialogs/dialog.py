"""The frame that every dialog has."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from time import monotonic
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from backprop_engine.text import printable

Answer = TypeVar("Answer")
_LONGEST_WAIT = 2.0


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

    @property
    def is_closing(self) -> bool:
        """It needs no more keys, and waits only for some work to end."""
        return False

    async def take(
        self, event: events.Event, deliver: Callable[[events.Event], Awaitable[None]]
    ) -> None:
        """Deals with one key or paste in full, so that typing ahead keeps its order.

        Left to itself, Textual acts on enter or backspace after the letters that follow them.
        """
        key = event.key if isinstance(event, events.Key) else ""
        await self._wait_for_quiet(until_closed=key != "escape")
        if not self.is_active:
            # The key is for whatever this dialog's answer leads to.
            self.app.call_next(self.app.on_event, event)
            return
        if bound := self.active_bindings.get(key):
            await self.app.run_action(bound.binding.action, bound.node)
        else:
            await deliver(event)
        await self._wait_for_quiet(until_closed=False)

    async def _wait_for_quiet(self, until_closed: bool) -> None:
        due = monotonic() + _LONGEST_WAIT
        while self.is_active and monotonic() < due:
            parts = self.walk_children(Widget, with_self=True)
            if any(part.message_queue_size or not part.is_mounted for part in parts):
                await asyncio.sleep(0)
            elif until_closed and self.is_closing:
                await asyncio.sleep(0.01)
            else:
                return

    def close(self, answer: Answer | None) -> None:
        # Two quick keys may both arrive before the dialog has gone.
        if self.is_active:
            self.dismiss(answer)

    def action_cancel(self) -> None:
        self.close(None)
