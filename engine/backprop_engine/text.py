"""Numbers and users' words as they are shown, on the screen and off it."""

import math
import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return _CONTROLS.sub(lambda found: " " if found[0].isspace() else "?", text)


def number(value: float, digits: int = 6) -> str:
    """`value` to so many significant digits, with a true minus sign."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    # Adding zero turns −0 into 0.
    return f"{value + 0.0:.{digits}g}".replace("e-0", "e-").replace("-", "−")
