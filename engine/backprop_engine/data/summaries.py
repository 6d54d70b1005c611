"""Rows of totals and averages below a table, which must not be trained on."""

import math
import re
from collections.abc import Iterator, Sequence

from backprop_engine.data.numerals import readings
from backprop_engine.data.table import BETWEEN

_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|avg|mean|count):?", re.I)
# On its own, Max may be somebody's name.
_STATISTIC = re.compile(
    r"(n|min(imum)?|max(imum)?|median|range|var(iance)?|s\.?d|st(d|andard)?\.? ?(dev\w*)?)[.:]?",
    re.I,
)
_FEWEST_ROWS_TO_ADD = 4


def is_summary(label: str, nearby: Sequence[str]) -> bool:
    """`nearby` are the labels of the table's last rows."""
    if _STATISTIC.fullmatch(label):
        return any(map(_SUMMARY.fullmatch, nearby))
    return _SUMMARY.fullmatch(label) is not None


def ends_in_totals(columns: Sequence[str]) -> bool:
    """Whether the last row of these packed columns holds only the sums of the rows above."""
    if len(columns) < 2 or columns[0].count(BETWEEN) < _FEWEST_ROWS_TO_ADD:
        return False
    last = [column[column.rfind(BETWEEN) + 1 :].strip() for column in columns]
    filled = [(column, readings(cell)) for column, cell in zip(columns, last, strict=True) if cell]
    if not all(total.is_number for _, total in filled):
        return False
    return any(
        any(_climbs_to(total.value(mark) or 0, _above(column, mark)) for column, total in filled)
        and all(_near(total.value(mark) or 0, sum(_above(cells, mark))) for cells, total in filled)
        for mark in ".,"
    )


def _above(column: str, mark: str) -> Iterator[float]:
    for cell in re.finditer(f"([^{BETWEEN}]*){BETWEEN}", column[: column.rfind(BETWEEN) + 1]):
        yield readings(cell[1].strip()).value(mark) or 0.0


def _climbs_to(total: float, values: Iterator[float]) -> bool:
    """An ordinary row fails this within a few cells, which spares adding up every column."""
    so_far = 0.0
    for value in values:
        so_far += value
        if abs(value) >= abs(total) or abs(so_far) > 1.001 * abs(total):
            return False
    return _near(total, so_far)


def _near(total: float, added: float) -> bool:
    return math.isclose(total, added, rel_tol=1e-6, abs_tol=1e-9)
