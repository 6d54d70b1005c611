"""Scores as people read them in a table."""

import math
from collections.abc import Iterator, Sequence

from backprop_engine.text import number


def heading(score: str) -> str:
    return score.replace("_", " ").replace("r2", "R²")


def shown(score: str, value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:.1%}" if score.endswith("accuracy") else number(value, digits)


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.rjust, row, widths)).rstrip()
