"""The parts of a document, which text.py, markdown.py and latex.py each write in their way.

A plain string in a block may be users' text. Each writer keeps it as text.
"""

from collections.abc import Sequence
from typing import NamedTuple

from backprop_engine.explain.formulas import Equation, Symbol, Value
from backprop_engine.explain.numeric import NumericCheck
from backprop_engine.explain.tree import Node
from backprop_engine.network.quantity import Quantity

# A quantity stands for its name, as it is typed.
Cell = str | Symbol | Value | Quantity


class Heading(NamedTuple):
    level: int
    text: str


class Paragraph(NamedTuple):
    text: str


class Table(NamedTuple):
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]


class Product(NamedTuple):
    """A chain rule: symbols, formulas, numbers, result."""

    result: Value
    factors: Sequence[Node]
    check: NumericCheck | None = None


Block = Heading | Paragraph | Table | Equation | Product
