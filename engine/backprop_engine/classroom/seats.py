"""One login at a time for each student. A new one takes over, since the old may have stalled."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from backprop_engine.errors import InputError

# What the old login gets to save and end, before it is killed.
PATIENCE = 8.0
_SEAT, _DOOR = ".seat", ".door"


@contextmanager
def seated(home: Path) -> Iterator[None]:
    """Returns once any other login has ended. The system frees the seat however this one ends."""
    with ExitStack() as stack:
        # Where nothing can be written, the student can still work, and each save says so.
        with suppress(OSError):
            for folder in (home.parent, home):
                folder.mkdir(0o700, exist_ok=True)
            seat = stack.enter_context(_opened(home / _SEAT))
            # One newcomer at a time, so the process named in the seat is the one that holds it.
            with _opened(home / _DOOR) as door:
                os.lockf(door, os.F_LOCK, 0)
                _take(seat)
                # Its length names the process: unlike contents, that can be set on a full disk.
                os.ftruncate(seat, 0)
                os.ftruncate(seat, os.getpid())
        yield


def is_seated(home: Path) -> bool:
    try:
        with (home / _SEAT).open("rb") as seat:
            return not _lock(seat.fileno(), os.F_TEST)
    except OSError:
        return False


def _take(seat: int) -> None:
    for request in (signal.SIGTERM, signal.SIGKILL):
        if _lock(seat, os.F_TLOCK):
            return
        if holder := os.fstat(seat).st_size:
            with suppress(ProcessLookupError):
                os.kill(holder, request)
                os.kill(holder, signal.SIGCONT)
        deadline = time.monotonic() + PATIENCE
        while not _lock(seat, os.F_TEST) and time.monotonic() < deadline:
            time.sleep(0.02)
    if not _lock(seat, os.F_TLOCK):
        raise InputError("Your earlier login has not ended yet. Try again in a minute.")


def _lock(descriptor: int, how: int) -> bool:
    try:
        os.lockf(descriptor, how, 0)
    except (BlockingIOError, PermissionError):
        return False
    return True


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
