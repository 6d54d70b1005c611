"""How well a network does on all the training rows, and on the test rows."""

import numpy as np

from backprop_engine.arrays import Array, Indices
from backprop_engine.data.dataset import Dataset
from backprop_engine.network.model import Model


class Labeller:
    """Reads a class from a row of outputs, or of targets."""

    def __init__(self, y: Array) -> None:
        # Otherwise each output answers its own yes-or-no question.
        self.one_of_many = y.shape[1] > 1 and bool(np.allclose(y.sum(1), 1))
        self.threshold = 0.0 if y.min() < 0 else 0.5

    def labels(self, a: Array) -> Indices:
        """The class of each row; with several yes-or-no outputs, the first one's answer."""
        found: Indices = a.argmax(1) if self.one_of_many else (a[:, 0] > self.threshold) * 1
        return found

    def accuracy(self, a: Array, y: Array) -> float:
        if self.one_of_many:
            right = a.argmax(1) == y.argmax(1)
        else:
            right = ((a > self.threshold) == (y > self.threshold)).all(1)
        return int(np.count_nonzero(right)) / len(y)


class _Part:
    """The training rows or the test rows."""

    def __init__(self, prefix: str, rows: Indices, dataset: Dataset) -> None:
        self.prefix = prefix
        self.rows = slice(None) if len(rows) == len(dataset.y) else rows
        self.y = dataset.y[self.rows]
        # R² has no meaning for a target that does not vary.
        self.varies = bool((self.y.max(0) > self.y.min(0)).all())
        with np.errstate(all="ignore"):
            self.r2_weights = 1 / (self.y.var(0) * self.y.size)


class Scorer:
    def __init__(self, dataset: Dataset) -> None:
        self._labeller = Labeller(dataset.y) if dataset.encoding.task == "classification" else None
        parts = (("", dataset.train), ("test_", dataset.test))
        self._parts = [_Part(prefix, rows, dataset) for prefix, rows in parts if len(rows)]

    def score(self, model: Model, x: Array) -> dict[str, float]:
        """`loss`, with `accuracy` or `r2`; and the same with `test_` in front."""
        scores = {}
        all_z, all_a = model.outputs(x)
        for part in self._parts:
            z, a, y = all_z[part.rows], all_a[part.rows], part.y
            total = np.add.reduce(model.objective.loss.of_rows(z, a, y))
            scores[part.prefix + "loss"] = float(total) / len(y)
            if self._labeller:
                scores[part.prefix + "accuracy"] = self._labeller.accuracy(a, y)
            elif part.varies:
                unexplained = np.add.reduce(np.square(a - y).dot(part.r2_weights))
                scores[part.prefix + "r2"] = 1 - float(unexplained)
        return scores
