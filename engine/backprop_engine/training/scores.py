"""How well a network does on all the training rows, and on the test rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from backprop_engine.arrays import Array, Indices
from backprop_engine.data.dataset import Dataset
from backprop_engine.maths.losses import Loss
from backprop_engine.network.model import Model


def middle_of(y: Array) -> float:
    """An output above this says yes."""
    return float(y.min() / 2 + y.max() / 2)


def has_one_class_a_row(y: Array) -> bool:
    """Otherwise each output answers its own yes-or-no question, and a row needs all of them."""
    return bool(y.shape[1] == 1 or ((y > middle_of(y)).sum(1) == 1).all()) or np.allclose(
        y.sum(1), 1
    )


class Scorer:
    def __init__(self, dataset: Dataset) -> None:
        self._encoding, y = dataset.encoding, dataset.y
        self._classifies = self._encoding.task == "classification"
        self._middle = middle_of(y)
        self._one_class_a_row = self._classifies and has_one_class_a_row(y)
        self._parts = [
            (prefix, None if len(rows) == len(y) else rows, y[rows], self._yardstick(y[rows]))
            for prefix, rows in (("", dataset.train), ("test_", dataset.test))
            if len(rows)
        ]

    def score(self, model: Model, x: Array) -> dict[str, float]:
        """`loss`, with `accuracy` or `r2`; and the same with `test_` in front."""
        return self.score_all(model.objective.loss, [model.outputs(x)])[0]

    def score_all(
        self, loss: Loss, outputs: Sequence[tuple[Array, Array]]
    ) -> list[dict[str, float]]:
        """The scores of several networks' z and a. On a few rows, one by one takes far longer."""
        z, a = map(np.array, zip(*outputs, strict=True))
        columns = {name: values.tolist() for name, values in self._columns(loss, z, a)}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _columns(self, loss: Loss, all_z: Array, all_a: Array) -> Iterator[tuple[str, Array]]:
        """`all_z` and `all_a` are networks × rows × outputs."""
        count, _, units = all_a.shape
        for prefix, rows, y, yardstick in self._parts:
            z, a = (all_z, all_a) if rows is None else (all_z.take(rows, 1), all_a.take(rows, 1))
            flat_a, flat_y = a.reshape(-1, units), np.tile(y, (count, 1))
            totals = loss.terms(z.reshape(-1, units), flat_a, flat_y).reshape(count, -1).sum(1)
            yield prefix + "loss", totals / (y.size if loss.averages_outputs else len(y))
            if self._classifies:
                right = self._answers(flat_a).reshape(count, len(y), -1) == yardstick
                yield prefix + "accuracy", right.all(2).sum(1) / len(y)
            elif yardstick is not None:
                yield prefix + "r2", 1 - np.square((a - y) * yardstick).reshape(count, -1).sum(1)

    def _answers(self, a: Array) -> Indices:
        if self._one_class_a_row:
            return self._encoding.class_indices(a)[:, np.newaxis]
        return np.where(a > self._middle, 1, 0)

    def _yardstick(self, y: Array) -> Array | Indices | None:
        """The right answers, or each output's weight in R², which needs a target that varies."""
        if self._classifies:
            return self._answers(y)
        with np.errstate(all="ignore"):
            return 1 / np.sqrt(y.var(0) * y.size) if (y.max(0) > y.min(0)).all() else None
