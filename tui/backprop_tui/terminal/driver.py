"""Takes the place of Textual's driver on Linux and macOS.

That one polls ten times a second, spins after a hang-up, blocks on a stalled link and sends
every frame. This one sleeps until a key comes, and drops the frames that the link cannot take.
"""

import asyncio
import os
import select
import termios
import tty
from contextlib import ExitStack, suppress
from time import monotonic
from typing import Any

from textual import constants, events
from textual.driver import Driver
from textual.message import Message

from backprop_tui.terminal import abilities, signals
from backprop_tui.terminal.app import TerminalApp
from backprop_tui.terminal.keyboard import Keyboard
from backprop_tui.terminal.link import QUESTION, Link

_INPUT = 0
# The second screen, pasting, and the mouse: its buttons, its moves, and their longer form.
_MODES = (1049, 2004, 1000, 1003, 1006)
# The cursor and the wrapping of lines go off meanwhile.
_ENTER = b"".join(b"\x1b[?%dh" % mode for mode in _MODES) + b"\x1b[?25l\x1b[?7l"
_LEAVE = b"\x1b[0m\x1b[?7h\x1b[?25h" + b"".join(b"\x1b[?%dl" % mode for mode in _MODES[::-1])


class PosixDriver(Driver):
    def __init__(self, app: TerminalApp, **options: Any) -> None:
        super().__init__(app, **options)
        self.app, self.loop = app, asyncio.get_running_loop()
        self._display = abilities.display() or 1
        self._keyboard = Keyboard()
        self._link: Link | None = None
        self._undo = ExitStack()
        self._escape_timer: asyncio.TimerHandle | None = None
        # Runs while the terminal shows an old picture, since frames were dropped.
        self._stale_timer: asyncio.TimerHandle | None = None

    def start_application_mode(self) -> None:
        self._settings, raw = termios.tcgetattr(_INPUT), termios.tcgetattr(_INPUT)
        raw[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN | termios.ISIG)
        raw[tty.IFLAG] &= ~(termios.IXON | termios.ICRNL | termios.INLCR | termios.IGNCR)
        raw[tty.CC][termios.VMIN], raw[tty.CC][termios.VTIME] = 1, 0
        termios.tcsetattr(_INPUT, termios.TCSANOW, raw)
        soon = self.loop.call_soon_threadsafe
        self._link = Link(self._display, lambda: self._stale_timer and soon(self._catch_up))
        self._link.send(_ENTER + QUESTION)
        self._undo.enter_context(signals.handling("SIGWINCH", lambda _: soon(self._measure)))
        self.loop.add_reader(_INPUT, self._read)
        self._measure()

    def write(self, data: str) -> None:
        if link := self._link:
            if link.is_full:
                if not self._stale_timer:
                    self._stale_timer = self.loop.call_later(link.patience, self._stop_waiting)
                    self.loop.call_soon(self._catch_up)
            else:
                link.send_frame(data.encode(errors="replace"))

    def send_message(self, message: Message) -> None:
        self.app.post_message(message)

    def disable_input(self) -> None:
        self.loop.remove_reader(_INPUT)
        self._undo.close()

    def stop_application_mode(self) -> None:
        self.disable_input()
        link, self._link = self._link, None
        if not link:
            return
        deadline = monotonic() + (1 if self.app.ending_signal else 5)
        link.send(_LEAVE)
        link.close(deadline - monotonic())
        with suppress(OSError, termios.error):
            # An answer that came later would be typed into the shell.
            while link.unanswered and _can_read(deadline) and (data := os.read(_INPUT, 4096)):
                for event in self._keyboard.feed(data):
                    if isinstance(event, events.CursorPosition):
                        link.note_answer()
            termios.tcflush(_INPUT, termios.TCIFLUSH)
            termios.tcsetattr(_INPUT, termios.TCSANOW, self._settings)

    def _measure(self) -> None:
        self.send_message(events.Resize.from_dimensions(abilities.size(), None))

    def _read(self) -> None:
        data = b""
        with suppress(OSError):
            data = os.read(_INPUT, 4096)
        if not data:
            self.disable_input()
            self.app.end(signals.HANG_UP)
            return
        self._take(data)
        if self._escape_timer:
            self._escape_timer.cancel()
        self._escape_timer = self.loop.call_later(constants.ESCAPE_DELAY + 0.005, self._take, b"")

    def _take(self, data: bytes) -> None:
        for event in self._keyboard.feed(data):
            if not isinstance(event, events.CursorPosition):
                self.process_message(event)
            elif self._link:
                self._link.note_answer()
                self._catch_up()

    def _catch_up(self) -> None:
        if self._stale_timer and self._link and not self._link.is_full:
            self._stale_timer.cancel()
            self._stale_timer = None
            self.app.repaint()

    def _stop_waiting(self) -> None:
        if self._link:
            self._link.unanswered.clear()
            self._catch_up()


def _can_read(deadline: float) -> bool:
    return monotonic() < deadline and bool(select.select([_INPUT], [], [], 0.5)[0])
