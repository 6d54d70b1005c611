"""One set of parameters, ready for any number of rows."""

from collections.abc import Sequence

import numpy as np

from backprop_engine.arrays import Array
from backprop_engine.network.objective import Objective
from backprop_engine.network.passes import Network
from backprop_engine.network.rules import TRUE_RULES, Rules
from backprop_engine.network.shape import Shape

# Rows × units in one block of a long table: few enough to stay in the processor's cache.
_BLOCK_CELLS = 65_536


class Model:
    """It works on `parameters` in place, so a change to that array shows in the next pass."""

    def __init__(
        self, shape: Shape, objective: Objective, parameters: Array, rules: Sequence[Rules] = ()
    ) -> None:
        self.shape = shape
        self.objective = objective
        self.rules = tuple(rules) or (TRUE_RULES,) * shape.depth
        self.parameters = parameters
        self.gradients: Array = np.zeros(parameters.shape, parameters.dtype)
        self._networks: dict[int, Network] = {}
        self._block_rows = max(64, _BLOCK_CELLS // sum(shape.widths))

    def network(self, rows: int) -> Network:
        if rows not in self._networks:
            self._networks[rows] = Network(
                self.shape, self.objective, self.rules, self.parameters, self.gradients, rows
            )
        return self._networks[rows]

    def outputs(self, x: Array, layer: int = 0) -> tuple[Array, Array]:
        """z and a for each row of `x`, at the layer with that number or else the last."""
        z = np.empty((len(x), self.shape.layer(layer).units), self.parameters.dtype)
        a = np.empty_like(z)
        for start in range(0, len(x), self._block_rows):
            block = slice(start, start + self._block_rows)
            inputs = x[block].astype(z.dtype, copy=False)
            network = self.network(len(inputs))
            network.forward(inputs)
            z[block], a[block] = network.layers[layer - 1].z, network.layers[layer - 1].a
        return z, a
