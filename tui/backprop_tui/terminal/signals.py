"""The signals that ask a program to end."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

HANG_UP = 1
ENDING = "SIGHUP SIGTERM SIGINT SIGQUIT"


@contextmanager
def handling(names: str, handler: Callable[[int], object]) -> Iterator[None]:
    """Handles those of the named signals that this system has, and then puts all back."""
    with ExitStack() as stack:
        for name in names.split() if threading.current_thread() is threading.main_thread() else ():
            if number := getattr(signal, name, None):
                before = signal.signal(number, lambda number, frame: handler(number))
                stack.callback(signal.signal, number, before or signal.SIG_DFL)
        yield


def exit_for(number: int) -> SystemExit:
    """With the status that a shell gives a program which that signal ended."""
    return SystemExit(128 + number)
