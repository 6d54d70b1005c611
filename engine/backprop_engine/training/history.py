"""What a timeline remembers of each step and each epoch, for the curves."""

from array import array

import numpy as np

from backprop_engine.arrays import Array

MOST_POINTS = 131_072


class StepLosses:
    """Each step's loss. Past MOST_POINTS, neighbours merge, so that the memory stays bounded."""

    def __init__(self, sums: Array | None = None, count: int = 0, stride: int = 1) -> None:
        self.sums: Array = np.zeros(0) if sums is None else sums
        self.count = count
        self.stride = stride

    @np.errstate(all="ignore")
    def extend(self, losses: Array) -> None:
        while self.count + len(losses) > MOST_POINTS * self.stride:
            self.sums = np.add.reduceat(self.sums, np.arange(0, len(self.sums), 2))
            self.stride *= 2
        points = np.arange(self.count, self.count + len(losses)) // self.stride
        if points[-1] >= len(self.sums):
            size = min(2 * (int(points[-1]) + 1), MOST_POINTS)
            self.sums = np.concatenate([self.sums, np.zeros(size - len(self.sums))])
        np.add.at(self.sums, points, losses)
        self.count += len(losses)

    def points(self) -> tuple[Array, Array]:
        """The first step of each point, and the mean loss of its steps."""
        before = np.arange(0, self.count, self.stride, dtype=np.float64)
        return before + 1, self.sums[: len(before)] / np.minimum(self.count - before, self.stride)

    def first(self, count: int) -> "StepLosses":
        """A point that is cut in two keeps its mean."""
        whole, rest = divmod(count, self.stride)
        sums = self.sums[: whole + bool(rest)].copy()
        if rest:
            sums[-1] *= rest / min(self.count - whole * self.stride, self.stride)
        return StepLosses(sums, count, self.stride)


class EpochScores:
    """One column for each score, with a value for each epoch from 0, the untrained network."""

    def __init__(self, columns: dict[str, "array[float]"] | None = None) -> None:
        self.columns = columns or {}

    def __len__(self) -> int:
        return len(self.columns.get("loss", ()))

    def __getitem__(self, epoch: int) -> dict[str, float]:
        if not self.columns:
            raise IndexError(epoch)
        return {name: column[epoch] for name, column in self.columns.items()}

    def append(self, scores: dict[str, float]) -> None:
        if not self.columns:
            self.columns = {name: array("d") for name in scores}
        for name, score in scores.items():
            self.columns[name].append(score)

    def column(self, name: str) -> Array:
        return np.array(self.columns.get(name, ()), dtype=np.float64)

    def first(self, count: int) -> "EpochScores":
        return EpochScores({name: column[:count] for name, column in self.columns.items()})
