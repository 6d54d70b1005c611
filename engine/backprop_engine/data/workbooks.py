"""The cells of one sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from backprop_engine import files, limits
from backprop_engine.data.table import cell_text, check_size
from backprop_engine.errors import InputError, suggestion

_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
# The first and last cell, each as row and column from 0.
_Range = tuple[tuple[int, int], tuple[int, int]]
_CELL_WITH_VALUE = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>')


def read_sheet(
    path: Path, name: str | None
) -> tuple[str, Iterator[tuple[int, list[str]]], tuple[str, ...]]:
    """The sheet's place, its numbered rows, and notes. With no name: the first to hold a table."""
    data = files.read_bytes(path, limits.MAX_TABLE_BYTES)
    try:
        _check_extent(data, path.name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        # calamine cannot tell which cells of an OpenDocument sheet are merged.
        merges = path.suffix.lower() != ".ods"
        sheet = _choose(book, name, path.name, merges)
        merged = sheet.merged_cell_ranges if merges else []
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path.name} cannot be read as a workbook ({error}). Save it again as .xlsx without "
            "a password or, if it is text, name it .csv."
        ) from error
    others = ", ".join(repr(other) for other in book.sheet_names if other != sheet.name)
    note = f"Sheet {sheet.name!r} is read." + (
        f" data.sheet can choose {others}." if others else ""
    )
    return f"{path.name}, sheet {sheet.name!r}", _rows(sheet, merged), (note,)


def _rows(sheet: CalamineSheet, merged: Sequence[_Range]) -> Iterator[tuple[int, list[str]]]:
    """A cell that is merged down several rows holds for each of them."""
    left = sheet.start[1] if sheet.start else 0
    starting = defaultdict(list)
    for (top, column), (bottom, _) in merged:
        starting[top].append((column - left, bottom))
    spans: list[tuple[int, int, str]] = []
    for row, values in enumerate(sheet.iter_rows()):
        cells = list(map(cell_text, values))
        if merged:
            spans = [span for span in spans if span[1] >= row]
            for column, _, text in spans:
                cells[column] = text
            spans += [(at, end, cells[at]) for at, end in starting[row] if 0 <= at < len(cells)]
        yield row + 1, cells


def _choose(book: CalamineWorkbook, name: str | None, place: str, merges: bool) -> CalamineSheet:
    names = book.sheet_names
    if name is not None:
        names = [other for other in names if other.casefold() == name.casefold()]
        if not names:
            remedy = suggestion(name, book.sheet_names)
            raise InputError(f"data.sheet: {place} has no sheet {name!r:.60}. {remedy}")
    # A cover sheet has one column of words. So has a list of names, if there is nothing wider.
    for least in (2, 1):
        for sheet in (book.get_sheet_by_name(each, load_merged_cells=merges) for each in names):
            if sheet.width >= least and sheet.height >= least:
                return sheet
    raise InputError(f"{place} has no cells in {', '.join(names)}. Choose another sheet or file.")


def _check_extent(data: bytes, place: str) -> None:
    """calamine takes memory for a sheet's whole rectangle, however far off one stray cell is."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.MAX_TABLE_BYTES:
            raise InputError(
                f"{place} unpacks to more than the limit of {limits.MAX_TABLE_BYTES:,} bytes. "
                "Save the sheet as CSV."
            )
        for part in archive.namelist():
            if "worksheets/" not in part or not part.endswith(".xml"):
                continue
            rows, columns, block = 0, 0, b""
            with archive.open(part) as sheet:
                while more := sheet.read(1 << 20):
                    # Blocks overlap, so that no cell's address is cut in two.
                    block = block[-200:] + more
                    found = _CELL_WITH_VALUE.findall(block)
                    rows = max(rows, int(found[-1][1]) if found else 0)
                    columns = max([columns, *map(_column_number, {cell[0] for cell in found})])
            check_size(f"{place} (up to its farthest cell)", max(rows - 1, 0), columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
