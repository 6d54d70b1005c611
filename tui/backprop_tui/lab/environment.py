"""In a lab the environment comes from the student's computer. Only a little of it is believed."""

import os

_KEPT = ("TERM", "LANG", "LC_ALL", "LC_CTYPE")


def forget_the_clients() -> None:
    """Call it before any library loads: several read variables when they are imported."""
    for name in [name for name in os.environ if name not in _KEPT]:
        del os.environ[name]
