"""Where a table starts below any titles, and whether its first row names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from backprop_engine.data.cells import Row, usual_width
from backprop_engine.data.columns import MISSING_NUMBER
from backprop_engine.data.numerals import readings
from backprop_engine.data.table import tidy


def is_number(cell: str) -> bool:
    return readings(cell.strip()).is_number


def is_word(cell: str) -> bool:
    return cell.strip().lower() not in MISSING_NUMBER and not is_number(cell)


def is_rule(cells: Sequence[str]) -> bool:
    """A line drawn under a header, as in Markdown or a database's output."""
    return re.fullmatch(r"[-=+:| ]*(?:---|===)[-=+:| ]*", "".join(cells)[:200]) is not None


def count_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


class Top:
    """The first rows of a file, which show what a row of its data looks like."""

    def __init__(self, rows: list[Row]) -> None:
        self.width = usual_width([cells for _, cells in rows])
        even = [cells for _, cells in rows if len(cells) == self.width]
        self.columns = list(zip(*even, strict=True))
        self.used = sum(1 for column in self.columns if "".join(column).strip())
        self.numeric = [
            index
            for index, column in enumerate(self.columns)
            if sum(map(is_number, column[-20:])) >= max(sum(map(is_word, column[-20:])), 1)
        ]

    def is_title(self, cells: list[str]) -> bool:
        filled = count_filled(cells)
        if is_rule(cells):
            return True
        if len(cells) == self.width:
            in_numeric = [cells[index] for index in self.numeric]
            is_data = any(map(is_number, in_numeric)) and not any(map(is_word, in_numeric))
            return not is_data and filled <= self.used / 2
        if cells[0].startswith("#"):
            return True
        mostly_numbers = sum(map(is_number, cells)) > filled / 2
        if mostly_numbers:
            return False
        header_follows = any(is_word(self.columns[index][0]) for index in self.numeric)
        return header_follows or filled <= max(self.used / 2, 1) or filled < self.used - 1

    def is_above_header(self, cells: list[str], below: list[str], expected: Sequence[str]) -> bool:
        """A title as wide as the table shows only in that the next row has the expected names."""
        return (
            len(below) == self.width
            and any(is_word(below[index]) for index in self.numeric)
            and _has_name(below, expected)
            and not _has_name(cells, expected)
        )

    def fitted(self, names: list[str]) -> list[str]:
        """A header that is short of the rows' width, with its missing names put in as empty."""
        lacking = self.width - len(names)
        if lacking > 0 and "".join(self.columns[-1]).strip():
            # R leaves out the name above its row numbers, which differ in every row.
            is_index = lacking == 1 and len(set(self.columns[0])) == len(self.columns[0])
            is_index = is_index and not any("." in cell for cell in self.columns[0])
            return ["", *names] if is_index else names
        return names + [""] * lacking

    def is_header(self, cells: list[str], expected: Sequence[str]) -> bool | None:
        """None if it could be either. `expected` are names that the user has given for columns."""
        if len(cells) != self.width:
            return any(map(is_word, cells))
        words = [index for index, cell in enumerate(cells) if is_word(cell)]
        new = [index for index in words if self.columns[index].count(cells[index]) == 1]
        if _has_name([cells[index] for index in new], expected):
            return True
        above_numbers = len(set(words).intersection(self.numeric))
        numbers = [cells[index].strip() for index in self.numeric if is_number(cells[index])]
        if not numbers and not above_numbers:
            # A header's words are seldom among the categories below them.
            return None if len(words) / 2 < len(new) < len(words) else len(new) > len(words) / 2
        if above_numbers >= len(numbers):
            return True
        if _counts_up(numbers) and len(new) == len(words):
            # Such as 0, 1, 2 from pandas, or years.
            below = (cell for index in self.numeric for cell in self.columns[index])
            return True if above_numbers or any(re.search("[.,]", c) for c in below) else None
        return None if above_numbers else False


def _has_name(cells: list[str], names: Sequence[str]) -> bool:
    words = {cell.strip().casefold() for cell in cells if is_word(cell)}
    return any(name.casefold() in words for name in names)


def _counts_up(cells: list[str]) -> bool:
    if len(cells) > 1 and all(re.fullmatch("(19|20)[0-9]{2}", cell) for cell in cells):
        return all(left < right for left, right in pairwise(cells))
    if len(cells) < 3 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        return False
    return all(int(right) == int(left) + 1 for left, right in pairwise(cells))


def column_names(header: Sequence[str]) -> tuple[str, ...]:
    """Tidy and distinct. A column without a name is called by its position: column5."""
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        name = first = tidy(cell) or f"column{position}"
        while name in names:
            seen[first] += 1
            name = f"{first} ({seen[first] + 1})"
        names[name] = None
    return tuple(names)
