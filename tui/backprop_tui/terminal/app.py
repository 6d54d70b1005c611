"""A Textual app that suits the terminal it finds, and leaves it as it was."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress

from textual.app import App
from textual.driver import Driver
from textual.worker import WorkerFailed

from backprop_tui.terminal import abilities, signals


class TerminalApp(App[None]):
    def __init__(self) -> None:
        super().__init__(ansi_color=True)
        self.is_ascii = False
        self.ending_signal: int | None = None
        self._crash: BaseException | None = None
        self._event_loop: asyncio.AbstractEventLoop | None = None

    def run_here(self, *, ascii: bool = False, finish: Callable[[], object] = lambda: None) -> None:
        """Runs in this terminal. `finish` is called however that ends, safe from signals.

        A hang-up or a signal then raises SystemExit, and a crash raises its own exception.
        """
        self.is_ascii = ascii or abilities.lacks_glyphs()
        with signals.handling("SIGHUP SIGTERM SIGINT SIGQUIT", self._on_signal):
            try:
                abilities.require_screen()
                asyncio.run(self._run_with_loop())
            finally:
                finish()
        if self._crash:
            raise self._crash
        if self.ending_signal:
            raise signals.exit_for(self.ending_signal)

    async def _run_with_loop(self) -> None:
        self._event_loop = asyncio.get_running_loop()
        if not self.ending_signal:
            await self.run_async(size=abilities.size())

    def _on_signal(self, number: int) -> None:
        self.ending_signal = self.ending_signal or number
        # The loop may have closed already.
        with suppress(RuntimeError):
            if self._event_loop:
                self._event_loop.call_soon_threadsafe(self.end, number)

    def end(self, signal_number: int) -> None:
        self.ending_signal = self.ending_signal or signal_number
        self.exit()

    def repaint(self) -> None:
        if self.screen_stack:
            self.screen.refresh()

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from backprop_tui.terminal.driver import PosixDriver

        return PosixDriver

    def _handle_exception(self, error: Exception) -> None:
        # Textual's report shows local variables, with hidden answers, and has no public switch.
        if self._event_loop:
            self._crash = self._crash or (error.error if isinstance(error, WorkerFailed) else error)
            self.panic()
        else:
            super()._handle_exception(error)
