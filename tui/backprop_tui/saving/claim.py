"""One process at a time writes to a file of saved work."""

import glob
import os
import sys
from contextlib import suppress
from pathlib import Path


class Claim:
    """The system lets go of it when the process ends, however it ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The file itself is replaced by each save, so another beside it carries the lock.
        self._lock = path.with_name(f".{path.name}.lock")
        self._descriptor: int | None = None

    def take(self) -> bool:
        """False if another process has it. Raises OSError where nothing can be written."""
        while self._descriptor is None:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            descriptor = os.open(self._lock, os.O_RDWR | os.O_CREAT, 0o600)
            if not _lock(descriptor):
                os.close(descriptor)
                return False
            # Its last holder may have removed it meanwhile.
            if os.fstat(descriptor).st_nlink:
                self._descriptor = descriptor
                for draft in self.path.parent.glob(f".{glob.escape(self.path.name)}.*.part"):
                    draft.unlink()
            else:
                os.close(descriptor)
        return True

    def release(self) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                self._lock.unlink()
            os.close(self._descriptor)
            self._descriptor = None


def _lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Any other error is from a file system without locks, where saving is still worth more.
        return not isinstance(error, BlockingIOError | PermissionError)
    return True
