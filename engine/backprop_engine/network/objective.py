"""What a step makes smaller: a loss over the batch's rows, plus a penalty on the weights."""

import numpy as np
from msgspec import Struct

from backprop_engine.arrays import Array, Indices
from backprop_engine.maths.losses import Loss
from backprop_engine.network.shape import Shape


class Objective(Struct, frozen=True):
    loss: Loss
    averages_rows: bool = True
    l1: float = 0.0
    l2: float = 0.0

    def divisor(self, rows: int, outputs: int) -> int:
        """The step's loss is the sum of all its terms, divided by this."""
        return (rows if self.averages_rows else 1) * (outputs if self.loss.averages_outputs else 1)

    def share(self, rows: int, outputs: int) -> float:
        return 1 / self.divisor(rows, outputs)

    def batch_loss(self, z: Array, a: Array, y: Array) -> float:
        return float(self.batch_losses(z, a, y, np.array([0, len(y)]))[0])

    def batch_losses(self, z: Array, a: Array, y: Array, bounds: Indices) -> Array:
        """The losses of batches laid end to end, each from one of `bounds` to the next."""
        starts, outputs = bounds[:-1], y.shape[1]
        losses: Array = np.add.reduceat(self.loss.terms(z, a, y).ravel(), starts * outputs)
        losses /= self.divisor(1, outputs) * (bounds[1:] - starts if self.averages_rows else 1)
        return losses

    def penalty(self, shape: Shape, parameters: Array) -> float:
        """l1·Σ|w| + ½·l2·Σw², over the weights and not the biases."""
        total = 0.0
        for layer in shape.layers:
            weights = layer.weights(parameters)
            if self.l1:
                total += self.l1 * float(np.abs(weights).sum())
            if self.l2:
                total += 0.5 * self.l2 * float(np.square(weights).sum())
        return total
