"""Numbers as people write them: 1234.5, "1,234.5", "1.234,5", −3, 12 %, $4."""

import re
from typing import NamedTuple

_PLAIN = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)", re.I)
_DRESSED = re.compile(r"([+-]?)[$€£¥]? ?([+-]?[0-9.,][0-9.,'’ e+-]{0,60}?) ?[%$€£¥]?", re.I)
_SIGNS = str.maketrans("−–\u00a0\u202f\u2009", "--   ")
_GROUPED = {
    decimal: re.compile(
        rf"[+-]?[1-9][0-9]{{0,2}}([{group}'’ ])[0-9]{{3}}(?:\1[0-9]{{3}})*(?:[{decimal}][0-9]*)?"
    )
    for decimal, group in (".,", ",.")
}


class Readings(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma."""

    point: float | None
    comma: float | None

    @property
    def mark(self) -> str | None:
        """The decimal mark that this cell proves."""
        if (self.point is None) == (self.comma is None):
            return None
        return "." if self.comma is None else ","

    @property
    def is_number(self) -> bool:
        return self != _NO_NUMBER

    @property
    def is_ambiguous(self) -> bool:
        return None not in self and self.point != self.comma

    def value(self, mark: str) -> float | None:
        first, second = self if mark == "." else reversed(self)
        return second if first is None else first


_NO_NUMBER = Readings(None, None)


def readings(cell: str) -> Readings:
    if cell[:1].isalpha() and cell[0] not in "iI":
        return _NO_NUMBER
    if _PLAIN.fullmatch(cell):
        return Readings(float(cell), _read(cell, ",") if "." in cell else float(cell))
    dressed = _DRESSED.fullmatch(cell.translate(_SIGNS))
    if dressed is None:
        return _NO_NUMBER
    bare = dressed[1] + dressed[2]
    return Readings(_read(bare, "."), _read(bare, ","))


def _read(text: str, decimal: str) -> float | None:
    if grouped := _GROUPED[decimal].fullmatch(text):
        text = text.replace(grouped[1], "")
    elif decimal == "," and "." in text:
        return None
    text = text.replace(decimal, ".")
    return float(text) if _PLAIN.fullmatch(text) else None
