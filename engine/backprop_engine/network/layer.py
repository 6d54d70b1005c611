"""One layer's numbers during a step. Matrices over the data are rows × units."""

from __future__ import annotations

import numpy as np

from backprop_engine.arrays import Array
from backprop_engine.maths.shortcuts import aligned_zeros
from backprop_engine.network.shape import LayerShape


class Layer:
    """Views of the network's parameters and gradients, and buffers that each step reuses.

    A `d` means the derivative of the step's loss: `dz` is ∂loss/∂z.
    """

    def __init__(
        self, shape: LayerShape, parameters: Array, gradients: Array, rows: int, below: Layer | None
    ) -> None:
        self.shape = shape
        self.activation = shape.activation
        self.below = below
        self.above: Layer | None = None
        if below:
            below.above = self

        self.weights = shape.weights(parameters)
        self.biases = shape.biases(parameters)[np.newaxis]
        self.weight_gradients = shape.weights(gradients)
        self.bias_gradients = shape.biases(gradients)

        self.z, self.a, self.da, self.dz = (
            aligned_zeros(rows * shape.units, parameters.dtype).reshape(rows, shape.units)
            for _ in range(4)
        )
        # The forward pass points the first layer's inputs at the data.
        self.inputs: Array = below.a if below else np.empty((rows, 0), parameters.dtype)
        # A bias is a weight whose input is always 1.
        self.ones: Array = np.ones(rows, parameters.dtype)
