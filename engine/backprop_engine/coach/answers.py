"""Typed answers, with the digits that they were typed to, and the files that hold them."""

import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from backprop_engine.coach.arithmetic import calculate
from backprop_engine.errors import InputError
from backprop_engine.files import read_text
from backprop_engine.network.naming import parse_quantity
from backprop_engine.network.quantity import Quantity
from backprop_engine.network.shape import Shape

MOST_BYTES = 10_000_000
EXAMPLE = "dW1[1,1] = -0.00108"
_PLAIN_SIGNS = str.maketrans(
    "−–—‐‑⁻⁰¹⁴⁵⁶⁷⁸⁹\u00a0\u202f\u2009", "------01456789   ", '"\u200b\ufeff'
)
_NUMBER = re.compile(
    r"([+-]?) ?([0-9]{1,99}(?:[.,][0-9]{0,99})?|[.,][0-9]{1,99})"
    r"(?:(?:e| ?[×x*·] ?10(?:\^|\*\*|(?=-)))\(?([+-]?[0-9]{1,3})\)?)?",
    re.IGNORECASE,
)
_NAME = re.compile(
    r"[^=:≈\[(]{1,20}[\[(][0-9,; \]\[]{1,40}[\])]|loss\b|\w{0,4}(theta|θ)_?[0-9]+", re.I
)


class Answer(NamedTuple):
    quantity: Quantity
    value: float
    # Half a unit of the last digit typed.
    slack: float
    text: str


class NoAnswers(InputError):
    """The file can be read, but every line of it is blank."""


def answer(quantity: Quantity, typed: str) -> Answer:
    """`typed` is a number or arithmetic. Of working such as "2 × 0.3 = 0.6", the end counts."""
    text = re.split("[=≈]", typed.translate(_PLAIN_SIGNS))[-1].strip().rstrip(";,…").strip()
    if found := _NUMBER.fullmatch(text.replace("-²", "-2").replace("-³", "-3")):
        written = Decimal(f"{found[1]}{found[2].replace(',', '.')}e{found[3] or 0}")
        slack = float(f"5e{int(written.as_tuple().exponent) - 1}")
        if max(abs(float(written)), slack) < 1e300:
            return Answer(quantity, float(written), slack, text)
    value = calculate(text)
    return Answer(quantity, value, 1e-9 * abs(value), text)


def read_answers(path: Path, shape: Shape) -> list[Answer]:
    return parse_answers(read_text(path, MOST_BYTES), shape, str(path))


def parse_answers(text: str, shape: Shape, place: str = "The answer file") -> list[Answer]:
    """One `name = value` a line. A name with no value is a blank, and is left out."""
    answers: dict[Quantity, tuple[int, Answer]] = {}
    past_title = False
    for number, whole_line in enumerate(text.splitlines(), 1):
        line = whole_line.partition("#")[0].translate(_PLAIN_SIGNS).strip(" \t;,")
        if not line or not (past_title or "=" in line or _NAME.match(line)):
            continue
        past_title = True
        try:
            new = _read_line(line, shape)
        except InputError as error:
            raise InputError(f"{place}, line {number}: {error}") from None
        if new is None:
            continue
        first, old = answers.setdefault(new.quantity, (number, new))
        if old.value != new.value:
            raise InputError(
                f"{place}, line {number}: {new.quantity} has another value on line {first}. "
                "Keep one of them."
            )
    if not answers:
        raise NoAnswers(f"{place} has no answer in it. Write one a line, such as {EXAMPLE}")
    return [each for _, each in answers.values()]


def _read_line(line: str, shape: Shape) -> Answer | None:
    if named := _NAME.match(line):
        name, value = named[0], re.sub(r"^\s*[=:≈;,]?\s*", "", line[named.end() :])
    elif "=" in line:
        name, _, value = line.partition("=")
    else:
        raise InputError(f"{line!r:.60} is not like {EXAMPLE}. Put # before a remark.")
    # Worked solutions show dz as δ, and on paper a layer's only unit has no number.
    name = re.sub("^(δ|delta)_?", "dz", name.strip()[:60], flags=re.I)
    if bare := re.fullmatch(r"(?:d?[zab]|new_b)([0-9]{1,2})", name, re.I):
        name += "[1]" * (shape.widths[int(bare[1]) :][:1] == (1,))
    quantity = parse_quantity(name, shape)
    return answer(quantity, value) if value.strip(" \t_?.…") else None
