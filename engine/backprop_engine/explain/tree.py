"""The lazy tree of sums and products that a chain rule is."""

from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

from backprop_engine.explain.formulas import Formula, Value
from backprop_engine.network.quantity import Quantity


class Parts(Struct, frozen=True):
    """A node's factors or terms, made one at a time: a deep network has millions below it."""

    operator: Literal["×", "+"]
    count: int
    make: "Callable[[int], Node]"

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> "Node":
        return self.make(index)

    def __iter__(self) -> "Iterator[Node]":
        return map(self.make, range(self.count))


class Node(Struct, frozen=True):
    """A named number. If it has `parts`, it is their product or their sum."""

    value: Value
    formula: Formula
    # Where it comes from, in a sentence. This and `if_zero` may hold users' text.
    about: str
    # The edge (W), neuron (x, z, a) or loss that it belongs to.
    spot: Quantity
    if_zero: str = ""
    parts: Parts | None = None

    def why_zero(self) -> str:
        """The reason nearest to the parameter, or nothing if the value is not 0."""
        if self.value.number != 0:
            return ""
        if self.if_zero or not self.parts:
            return self.if_zero
        if self.parts.operator == "+":
            return "its terms cancel out"
        reasons = [factor.why_zero() for factor in self.parts]
        return next(filter(None, reversed(reasons)), "the product is too small to be stored")


def product_of(factors: list[Node]) -> Parts:
    return Parts("×", len(factors), factors.__getitem__)
