"""Numbers, text and lists made to fit the room that there is."""

from rich.cells import cell_len, set_cell_size

from backprop_engine.text import number


def fitted(value: float, width: int, digits: int = 6) -> str:
    """With as many digits as fit in `width`, up to `digits`."""
    while len(text := number(value, digits)) > width and digits > 1:
        digits -= 1
    # At one digit, 0.0001 is longer than 1e−4.
    if len(text) > width:
        text = f"{value:.0e}".replace("e-0", "e-").replace("-", "−").replace("+", "")
    # Cut without a mark, −1e−155 would read as −1e−15.
    return clipped(text, width)


def clipped(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)) + "…"


def padded(text: str, width: int) -> str:
    """Exactly `width` cells, also where users' text has wide characters."""
    return set_cell_size(clipped(text, width), width)


def around(index: int, count: int, room: int) -> range:
    """As many of `count` places as there is room for, with `index` near the middle."""
    start = max(0, min(index - room // 2, count - room))
    return range(start, min(start + room, count))


def scrolled(top: int, index: int, count: int, room: int) -> range:
    """As `around`, but it moves from `top` only as far as it must."""
    if not top - 1 <= index <= top + room:
        return around(index, count, room)
    start = max(0, min(top, index, count - room), index - room + 1)
    return range(start, min(start + room, count))
