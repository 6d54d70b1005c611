"""One set of parameters, ready for any number of rows."""

from collections.abc import Sequence

import numpy as np

from backprop_engine.arrays import Array
from backprop_engine.maths.shortcuts import aligned_zeros
from backprop_engine.network.layer import Layer
from backprop_engine.network.objective import Objective
from backprop_engine.network.passes import Network
from backprop_engine.network.rules import TRUE_RULES, Rules
from backprop_engine.network.shape import Shape

# Rows × units in one block of a long table: few enough to stay in the processor's cache.
_BLOCK_CELLS = 65_536
# A wide network's weights do not fit there anyway, and are best read once for many rows.
_WIDE_BLOCK_ROWS, _WIDE_BLOCK_CELLS = 512, 1_000_000
_MOST_NETWORKS = 8


class Model:
    """It works on `parameters` in place, so a change to that array shows in the next pass."""

    def __init__(
        self, shape: Shape, objective: Objective, parameters: Array, rules: Sequence[Rules] = ()
    ) -> None:
        self.shape = shape
        self.objective = objective
        self.rules = tuple(rules) or (TRUE_RULES,) * shape.depth
        self.parameters = parameters
        self.gradients: Array = aligned_zeros(len(parameters), parameters.dtype)
        self._networks: dict[int, Network] = {}
        width = sum(shape.widths)
        wide_rows = min(_WIDE_BLOCK_ROWS, _WIDE_BLOCK_CELLS // width) if width > 512 else 0
        self._block_rows = max(_BLOCK_CELLS // width, wide_rows, 1)

    def network(self, rows: int) -> Network:
        if rows not in self._networks:
            if len(self._networks) == _MOST_NETWORKS:
                self._networks.clear()
            self._networks[rows] = Network(
                self.shape, self.objective, self.rules, self.parameters, self.gradients, rows
            )
        return self._networks[rows]

    def outputs(self, x: Array, layer: int = 0) -> tuple[Array, Array]:
        """z and a for each row of `x`, at the layer with that number or else the last."""
        if 0 < len(x) <= self._block_rows:
            wanted = self._forward(x, layer)
            return wanted.z.copy(), wanted.a.copy()
        z = np.empty((len(x), self.shape.layer(layer).units), self.parameters.dtype)
        a = np.empty_like(z)
        for start in range(0, len(x), self._block_rows):
            block = slice(start, start + self._block_rows)
            wanted = self._forward(x[block], layer)
            z[block], a[block] = wanted.z, wanted.a
        return z, a

    def _forward(self, x: Array, layer: int) -> Layer:
        network = self.network(len(x))
        network.forward(x.astype(self.parameters.dtype, copy=False))
        return network.layers[layer - 1]
