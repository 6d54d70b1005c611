"""A file as people save it, as a table: without its titles, empty rows and closing notes."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from backprop_engine.arrays import Indices
from backprop_engine.data.cells import SAMPLE_ROWS, Cells, Row, read_cells
from backprop_engine.data.headers import Top, column_names, count_filled, is_rule, is_word
from backprop_engine.data.summaries import ends_in_totals, is_summary, subtotal_rows
from backprop_engine.data.table import BETWEEN, Table, check_size
from backprop_engine.errors import InputError

_CHUNK_CELLS = 10_000
_MOST_CLOSING_ROWS = 10


def read_table(
    path: Path, sheet: str | None = None, header: bool | None = None, expected: Sequence[str] = ()
) -> Table:
    """Every column is still text; `Table.cells` gives it. `expected` names help find the header."""
    return _Reader(read_cells(path, sheet)).table(header, expected)


class _Reader:
    def __init__(self, cells: Cells) -> None:
        self.source = cells
        self.notes = list(cells.notes)
        self.first = list(islice(cells.rows, SAMPLE_ROWS))
        self.top = Top(self.first)
        self.header: list[str] = []

    def table(self, header: bool | None, expected: Sequence[str]) -> Table:
        self._skip_titles(expected)
        if self.first:
            self._take_header(header, expected)
        parts: list[list[str]] = [[] for _ in range(self.top.width)]
        lines, count = [], 0
        for chunk in self._chunks():
            count += len(chunk)
            check_size(self.source.place, count, self.top.used)
            numbers, rows = zip(*chunk, strict=True)
            lines.append(np.array(numbers))
            for part, cells in zip(parts, zip(*rows, strict=True), strict=True):
                part.append(BETWEEN.join(cells))
        if not count:
            raise InputError(f"{self.source.place} has no rows of data. Add some below the header.")
        names, columns = [], []
        for name, part in zip(self.header or [""] * len(parts), parts, strict=True):
            column = BETWEEN.join(part)
            part.clear()
            if name.strip() or column.strip(BETWEEN + " \t"):
                names.append(name)
                columns.append(column)
        columns, places = self._without_subtotals(columns, np.concatenate(lines))
        if ends_in_totals(columns):
            self._pass_over(chunk[-1], "the totals")
            columns, places = [cells.rpartition(BETWEEN)[0] for cells in columns], places[:-1]
        return Table(
            self.source.place,
            column_names(names),
            tuple(columns),
            places,
            self.source.line_word,
            tuple(self.notes),
            self.source.separator,
        )

    def _without_subtotals(self, columns: list[str], lines: Indices) -> tuple[list[str], Indices]:
        if not (rows := subtotal_rows(columns, len(lines))):
            return columns, lines
        table = np.array([column.split(BETWEEN) for column in columns], object)
        for row in rows:
            self._pass_over((lines[row], list(table[:, row])), "a summary")
        return [*map(BETWEEN.join, np.delete(table, rows, axis=1))], np.delete(lines, rows)

    def _at(self, line: int) -> str:
        return f"{self.source.place}, {self.source.line_word} {line}"

    def _pass_over(self, row: Row, what: str) -> None:
        if len(self.notes) < 20:
            text = " ".join(" ".join(row[1]).split())[:40]
            self.notes.append(f"Passed over {self.source.line_word} {row[0]}, {what}: {text!r}.")

    def _skip_titles(self, expected: Sequence[str]) -> None:
        while len(self.first) > 1 and (
            self.top.is_title(self.first[0][1])
            or self.top.is_above_header(self.first[0][1], self.first[1][1], expected)
        ):
            self._pass_over(self.first.pop(0), "a title")

    def _take_header(self, header: bool | None, expected: Sequence[str]) -> None:
        line, cells = self.first[0]
        if header is None:
            header = self.top.is_header(cells, expected)
        if header is None:
            raise InputError(
                f"{self._at(line)} could be the header or a row of data: {', '.join(cells):.60}. "
                "Say which, with --set data.header=true or --set data.header=false."
            )
        if not header:
            self.notes.append("There is no header, so the columns are column1, column2, …")
            return
        del self.first[0]
        # NumPy's savetxt writes the header as a comment.
        cells = [re.sub(r"^# (?!of )(?=\S)", "", cells[0]), *cells[1:]]
        cells = cells[1:] if cells[0] == "#" and len(cells) > self.top.width else cells
        self.header = self._fit((line, self.top.fitted(cells)))[1]
        while self.first and is_rule(self.first[0][1]):
            del self.first[0]

    def _chunks(self) -> Iterator[list[Row]]:
        """The rows of data, all of one width. The last few are held back to look for notes."""
        rows = chain(self.first, self.source.rows)
        size = _CHUNK_CELLS // max(self.top.width, 1) + 100
        held = list(islice(rows, _MOST_CLOSING_ROWS))
        while more := list(islice(rows, size)):
            held += more
            if chunk := self._data(held[:-_MOST_CLOSING_ROWS]):
                yield chunk
            held = held[-_MOST_CLOSING_ROWS:]
        labels = [next(filter(None, map(str.strip, cells))) for _, cells in held]
        while len(held) > 1 and (what := self._closing(held[-1], held[-2], labels)):
            self._pass_over(held.pop(), what)
        if chunk := self._data(held):
            yield chunk

    def _closing(self, row: Row, above: Row, labels: list[str]) -> str:
        filled = [(index, cell.strip()) for index, cell in enumerate(row[1]) if cell.strip()]
        index, first = filled[0]
        column = self.top.columns[index] if index < self.top.width else ()
        if is_rule(row[1]):
            return "a rule"
        # A word that the column has elsewhere is a category.
        if not is_word(first) or column.count(row[1][index]) > 1:
            return ""
        if is_summary(first, labels) and self.top.numeric and self.top.used > 1:
            return "a summary"
        stands_apart = len(row[1]) != self.top.width or row[0] > above[0] + 1
        is_alone = len(filled) == 1 and self.top.used > (1 if stands_apart else 2)
        is_prose = len(row[1]) != self.top.width and " " in first and self.top.is_title(row[1])
        return "a note" if is_alone or is_prose else ""

    def _data(self, rows: list[Row]) -> list[Row]:
        width, header = self.top.width, self.header
        if all(len(cells) == width and cells != header for _, cells in rows):
            return rows
        kept = []
        for row in rows:
            if row[1] == header:
                self._pass_over(row, "the header again")
            elif len(row[1]) != width and (row[1][0].startswith("#") or is_rule(row[1])):
                self._pass_over(row, "a comment")
            else:
                kept.append(self._fit(row))
        return kept

    def _fit(self, row: Row) -> Row:
        """Empty cells past the last column are let go. Any other width could shift a column."""
        (line, cells), width = row, self.top.width
        if len(cells) >= width and not count_filled(cells[width:]):
            return line, cells[:width]
        if len(cells) < width and not any(map("".join, self.top.columns[len(cells) :])):
            return line, cells + [""] * (width - len(cells))
        remedy = (
            'Put a cell that holds the separator in quotes, as "1,5".'
            if len(cells) > width
            else "Give every column a cell, with NA for a missing one."
        )
        raise InputError(
            f"{self._at(line)} has {len(cells)} cell{'s' * (len(cells) > 1)}, where most have "
            f"{width}. {self.source.notes[0]} {remedy}"
        )
