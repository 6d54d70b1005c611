"""Which columns of a bare table a careful practitioner would leave out, and why."""

import re
from collections.abc import Sequence

import numpy as np

from backprop_engine.data.columns import Column
from backprop_engine.data.table import spelling_key

_ID_NAME = re.compile(
    r"(?i:(^|[\s_.-])(id|no|nr|number|index|idx|key|row|rownames|uuid)\.?$|^id[\s_.-]|^#$|^unnamed)"
    r"|[a-z](Id|ID)$"
)
# Columns that may count 1, 2, 3, … and still be a measurement.
_AXIS_NAME = re.compile(r"(?i)(x\d*|t|time|second|minute|hour|day|week|month|year|age|step)s?\b")
_MOST_CATEGORIES = 1000
_KINDS_OF_TEXT = {
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b.*|\d\d?:\d\d\b.*": "dates or times, not numbers",
    r"-?\d[\d.,]* ?°?[^\W\d]{1,6}": "numbers with a unit, which belongs in the header",
}


def reasons_to_leave_out(inputs: Sequence[Column]) -> dict[str, str]:
    reasons = {column.name: reason for column in inputs if (reason := _reason(column))}
    rest = [column for column in inputs if column.name not in reasons]
    # As a table's only input, a count such as x = 1, 2, 3, … is what the target depends on.
    counters = [column.name for column in rest if _counts_rows(column)]
    if len(counters) < len(rest):
        reasons |= dict.fromkeys(counters, "an id: it only counts the rows")
    return {column.name: reasons[column.name] for column in inputs if column.name in reasons}


def _reason(column: Column) -> str:
    rows, distinct = len(column.values), len(column.levels)
    filled = rows - column.missing
    if not filled:
        return "empty"
    is_text = column.labels is not None
    is_code = is_text or bool((column.levels == np.floor(column.levels)).all())
    if _ID_NAME.search(column.name) and is_code and distinct >= max(0.9 * filled, 2):
        return f"an id: {distinct:,} different values in {filled:,} rows"
    if column.doubt:
        return ""
    if distinct == 1 and rows > 1:
        return "constant: the same in every row" + (" that has a value" if column.missing else "")
    if filled < rows / 10:
        return f"nearly empty: {filled:,} of {rows:,} rows have a value"
    if is_text and (distinct == filled >= 6 or distinct > max(10, filled / 2)):
        kind = _kind_of_text(column.labels or ())
        return f"{kind}: {distinct:,} different values in {filled:,} rows"
    if is_text and distinct > min(max(100, filled / 20), _MOST_CATEGORIES):
        return f"too many categories: {distinct:,} in {filled:,} rows"
    return ""


def _kind_of_text(labels: Sequence[str]) -> str:
    for pattern, kind in _KINDS_OF_TEXT.items():
        if all(re.fullmatch(pattern, label) for label in labels):
            return kind
    return "free text or an id"


def _counts_rows(column: Column) -> bool:
    values = column.values
    is_unnamed = column.name == "column1"
    if column.labels is not None or len(values) < (4 if is_unnamed else 20):
        return False
    if _AXIS_NAME.match(column.name):
        return False
    return values[0] in (0, 1) and bool((values == values[0] + np.arange(len(values))).all())


def spelling_variants(inputs: Sequence[Column]) -> list[str]:
    """Two or more spellings of one word, such as "male" and "Male".

    Where any pair could be codes, such as the genotypes Aa and AA, none is reported.
    """
    found: list[str] = []
    for column in inputs:
        spellings: dict[str, list[str]] = {}
        for label in column.labels or ():
            spellings.setdefault(spelling_key(label), []).append(label)
        for word, forms in spellings.items():
            if len(forms) > 1:
                usual = {word, word.upper(), word.title(), word.capitalize()}
                if (len(word) < 3 and word != "no") or len(set(forms) - usual) > 1:
                    return []
                found = found or forms
    return found
