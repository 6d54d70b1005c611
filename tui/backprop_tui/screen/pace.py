"""Long work takes short turns on the app's own thread, and gives way to keys."""

import asyncio
from time import monotonic

_TURN = 0.005
# Long enough for a key's paint to reach the terminal.
_AFTER_A_KEY = 0.03


class Pace:
    def __init__(self) -> None:
        self._turn_ends = self._quiet_until = 0.0

    def give_way(self) -> None:
        self._turn_ends, self._quiet_until = 0.0, monotonic() + _AFTER_A_KEY

    async def breathe(self) -> None:
        """Call between pieces of work. It waits only if the turn is used up."""
        if monotonic() >= self._turn_ends:
            # A real wait, unlike sleep(0), lets a key pass through all of Textual's queues.
            await asyncio.sleep(0.001)
            await asyncio.sleep(max(self._quiet_until - monotonic(), 0))
            self._turn_ends = monotonic() + _TURN
