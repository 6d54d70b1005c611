"""The record of one step: a frozen copy of every number in it, each under its name."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from backprop_engine.arrays import Array, Indices
from backprop_engine.maths.optimizers import Knobs, Optimizer
from backprop_engine.network.layer import Layer
from backprop_engine.network.model import Model
from backprop_engine.network.objective import Objective
from backprop_engine.network.quantity import LOSS, Quantity
from backprop_engine.network.shape import Shape


class LayerRecord(Struct, frozen=True, eq=False):
    """Each is a matrix with one row for each row of the batch."""

    inputs: Array
    z: Array
    a: Array
    da: Array
    dz: Array


class Update(Struct, frozen=True, eq=False):
    """The optimizer at its step `count`, with its memory before and after."""

    optimizer: Optimizer
    knobs: Knobs
    count: int
    old_memory: Array
    memory: Array

    def change(self, gradients: Array, start: int = 0) -> Array:
        """What it would subtract for these flat gradients, the first of which is at `start`."""
        change = np.empty_like(gradients)
        memory = self.old_memory[:, start : start + len(gradients)].astype(gradients.dtype)
        self.optimizer.change(gradients, memory, self.count, self.knobs, change)
        return change

    def weight_change(self, layer: Layer) -> Array:
        flat = self.change(layer.weight_gradients.ravel(), layer.shape.start)
        return flat.reshape(layer.weights.shape)


class Step(Struct, frozen=True, eq=False):
    number: int
    epoch: int
    rows: Indices  # into the data, from 0
    shape: Shape
    objective: Objective
    mistakes: tuple[str, ...]
    layers: tuple[LayerRecord, ...]
    y: Array
    loss: float
    penalty: float
    # Flat, as `shape` lays them out.
    parameters: Array
    gradients: Array
    new_parameters: Array
    update: Update

    @property
    def x(self) -> Array:
        return self.layers[0].inputs

    def layer(self, number: int) -> LayerRecord:
        return self.layers[number - 1]

    def array(self, kind: str, layer: int) -> Array:
        """A whole layer's "z", "dW", "new_b" and so on."""
        if kind in ("z", "a", "da", "dz"):
            per_row: Array = getattr(self.layer(layer), kind)
            return per_row
        flat = {"": self.parameters, "d": self.gradients, "new_": self.new_parameters}[kind[:-1]]
        shape = self.shape.layer(layer)
        return shape.weights(flat) if kind.endswith("W") else shape.biases(flat)

    def value(self, quantity: Quantity, row: int = 0) -> float:
        """`row` counts from 0 within the batch."""
        if quantity == LOSS:
            return self.loss
        values = self.array(quantity.kind, quantity.layer)
        if values.ndim == 1:
            return float(values[quantity.unit - 1])
        return float(values[quantity.source - 1 if quantity.source else row, quantity.unit - 1])

    def model(self, parameters: Array | None = None) -> Model:
        """The true arithmetic in float64 on a copy of the parameters, for trying things out."""
        values = self.parameters if parameters is None else parameters
        return Model(self.shape, self.objective, values.astype(np.float64))

    def first_non_finite(self) -> str | None:
        for kind, layer in calculation_order(self.shape):
            if kind == "loss":
                if not np.isfinite(self.loss):
                    return kind
            # A cross-entropy's da is only for show: it is infinite where a has rounded to 0.
            elif (kind, layer) != ("da", self.shape.depth) or not self.objective.loss.needs:
                broken = ~np.isfinite(self.array(kind, layer))
                if broken.any():
                    *sources, unit = (int(index) + 1 for index in np.argwhere(broken)[0])
                    return str(Quantity(kind, layer, unit, *(sources if "W" in kind else ())))
        for name, memory in zip(self.update.optimizer.remembers, self.update.memory, strict=True):
            if not np.isfinite(memory).all():
                parameter = self.shape.parameter_at(int(np.isfinite(memory).argmin()))
                return f"{self.update.optimizer.name}'s {name} for {parameter}"
        return None


def calculation_order(shape: Shape) -> Iterator[tuple[str, int]]:
    """Kind and layer of each array, in the order that a step works them out."""
    for layer in shape.layers:
        yield from (("z", layer.number), ("a", layer.number))
    yield "loss", 0
    for layer in reversed(shape.layers):
        kinds: tuple[str, ...] = (
            ("da", "dz", "dW", "db") if layer.bias_count else ("da", "dz", "dW")
        )
        yield from ((kind, layer.number) for kind in kinds)
    for layer in shape.layers:
        kinds = ("new_W", "new_b") if layer.bias_count else ("new_W",)
        yield from ((kind, layer.number) for kind in kinds)
