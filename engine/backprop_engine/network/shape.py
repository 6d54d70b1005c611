"""The shape of a network, and where each parameter sits in its one flat array.

Layer by layer, the array holds the weights row by row and then one bias for each unit. A layer
without biases keeps zeros there, and a shared bias is repeated.
"""

from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct

from backprop_engine.arrays import Array, Indices
from backprop_engine.maths.activations import Activation
from backprop_engine.network.quantity import Quantity

BiasMode = Literal["trained", "frozen", "shared", "none"]


class LayerShape(Struct, frozen=True):
    number: int
    inputs: int
    units: int
    activation: Activation
    bias: BiasMode
    start: int

    @property
    def bias_start(self) -> int:
        return self.start + self.inputs * self.units

    @property
    def stop(self) -> int:
        return self.bias_start + self.units

    @property
    def bias_count(self) -> int:
        return {"none": 0, "shared": 1}.get(self.bias, self.units)

    def weights(self, flat: Array) -> Array:
        return flat[self.start : self.bias_start].reshape(self.inputs, self.units)

    def biases(self, flat: Array) -> Array:
        return flat[self.bias_start : self.stop]


class Shape(Struct, frozen=True, dict=True):
    layers: tuple[LayerShape, ...]

    @property
    def size(self) -> int:
        return self.layers[-1].stop

    @property
    def depth(self) -> int:
        return len(self.layers)

    @cached_property
    def widths(self) -> tuple[int, ...]:
        """The number of inputs, then each layer's units."""
        return (self.layers[0].inputs, *(layer.units for layer in self.layers))

    @cached_property
    def parameter_indices(self) -> Indices:
        """Where the parameters are: a shared bias once, and no absent ones."""
        spans = [(layer.start, layer.bias_start + layer.bias_count) for layer in self.layers]
        return np.concatenate([np.arange(*span) for span in spans])

    def layer(self, number: int) -> LayerShape:
        return self.layers[number - 1]

    def index(self, parameter: Quantity) -> int:
        layer = self.layer(parameter.layer)
        source = parameter.source or layer.inputs + 1
        return layer.start + (source - 1) * layer.units + parameter.unit - 1

    def slots(self, parameter: Quantity) -> slice:
        """Every place that holds the parameter: several for a shared bias."""
        layer = self.layer(parameter.layer)
        if not parameter.source and layer.bias == "shared":
            return slice(layer.bias_start, layer.stop)
        return slice(self.index(parameter), self.index(parameter) + 1)

    def parameter_at(self, index: int) -> Quantity:
        layer = next(layer for layer in self.layers if index < layer.stop)
        source, unit = divmod(int(index) - layer.start, layer.units)
        if source == layer.inputs:
            return Quantity("b", layer.number, unit + 1)
        return Quantity("W", layer.number, unit + 1, source + 1)

    def weights_before(self, number: int) -> int:
        return sum(layer.inputs * layer.units for layer in self.layers[: number - 1])

    def theta(self, weight: Quantity) -> int:
        """The weight's number, counted layer by layer and row by row."""
        offset = self.index(weight) - self.layer(weight.layer).start
        return self.weights_before(weight.layer) + offset + 1
