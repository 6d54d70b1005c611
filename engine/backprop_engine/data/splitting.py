"""Which rows are held out of training."""

import numpy as np

from backprop_engine.arrays import Array, Indices
from backprop_engine.maths.streams import Purpose, stream


def split(
    rows: int, fraction: float, seed: int, strata: Array | Indices | None = None
) -> tuple[Indices, Indices]:
    """Sorted positions of the training rows and of the held-out rows, of two rows or more.

    With `strata` (a class or a target value for each row) each gets its share of both.
    """
    if not fraction:
        return np.arange(rows), np.arange(0)
    count = min(max(round(rows * fraction), 1), rows - 1)
    order = stream(seed, Purpose.SPLIT).permutation(rows)
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
        if strata.dtype.kind == "i":
            # A class's only row is of more use for training than for testing.
            classes = strata[order].astype(np.intp)
            spare = order[np.bincount(classes)[classes] > 1]
            order = spare if len(spare) >= count else order
        # Even steps through rows sorted by class take from each in proportion, to within a row.
        order = order[(2 * np.arange(count) + 1) * len(order) // (2 * count)]
    held_out = np.zeros(rows, bool)
    held_out[order[:count]] = True
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)
