"""A step's quantities one after another, in the order that they are worked out."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from backprop_engine.network.quantity import LOSS, Quantity
from backprop_engine.network.shape import Shape
from backprop_engine.network.step import calculation_order


class Calculations:
    """Like a list, but it stores nothing for each entry: there may be millions."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self.groups = list(calculation_order(shape))
        self.starts = [0, *accumulate(self._count(*group) for group in self.groups)]

    def _count(self, kind: str, number: int) -> int:
        if kind == "loss":
            return 1
        layer = self._shape.layer(number)
        return {"W": layer.inputs * layer.units, "b": layer.bias_count}.get(kind[-1], layer.units)

    def __len__(self) -> int:
        return self.starts[-1]

    def __iter__(self) -> Iterator[Quantity]:
        return (self[position] for position in range(len(self)))

    def __getitem__(self, position: int) -> Quantity:
        group = bisect_right(self.starts, position) - 1
        kind, layer = self.groups[group]
        if kind == "loss":
            return LOSS
        source, unit = divmod(position - self.starts[group], self._shape.layer(layer).units)
        return Quantity(kind, layer, unit + 1, source + 1 if kind.endswith("W") else 0)

    def position(self, quantity: Quantity) -> int:
        group = self.groups.index((quantity.kind, quantity.layer))
        units = self._shape.layer(quantity.layer).units
        offset = max(quantity.source - 1, 0) * units + max(quantity.unit - 1, 0)
        # Each unit's name for a shared bias means the one value.
        return min(self.starts[group] + offset, self.starts[group + 1] - 1)
