"""Reading a table cannot be cut into short turns, so it gets a thread."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from threading import Thread

from textual.widget import Widget
from textual.widgets import Static

from backprop_engine.errors import InputError
from backprop_engine.training.run import Run
from backprop_tui.dialogs.dialog import Dialog, as_text

Outcome = Run | InputError


def in_background(make: Callable[[], Run]) -> "Future[Outcome]":
    future: Future[Outcome] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(make())
        except InputError as error:
            future.set_result(error)
        except Exception as error:
            future.set_exception(error)

    # A daemon, unlike a pool's thread, does not hold up quitting.
    Thread(target=work, daemon=True).start()
    return future


class Waiting(Dialog[Outcome]):
    keys = "esc cancel"

    def __init__(self, name: str, future: "Future[Outcome]") -> None:
        super().__init__("Opening")
        self._text, self._future = as_text(f"Reading {name}…"), future

    @property
    def is_closing(self) -> bool:
        return True

    def contents(self) -> Iterable[Widget]:
        yield Static(self._text)

    def on_mount(self) -> None:
        self.run_worker(self._wait())

    async def _wait(self) -> None:
        self.close(await asyncio.wrap_future(self._future))
