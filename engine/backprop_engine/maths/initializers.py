"""Ways to draw a layer's starting weights, as a matrix of inputs × units."""

from __future__ import annotations

from collections.abc import Callable
from math import sqrt

import numpy as np

from backprop_engine.arrays import Array


def _uniform(random: np.random.RandomState, bound: float, inputs: int, units: int) -> Array:
    return random.uniform(-bound, bound, (inputs, units))


INITIALIZERS: dict[str, Callable[[np.random.RandomState, int, int], Array]] = {
    "glorot_normal": lambda random, n, m: random.normal(0, sqrt(2 / (n + m)), (n, m)),
    "glorot_uniform": lambda random, n, m: _uniform(random, sqrt(6 / (n + m)), n, m),
    "he_normal": lambda random, n, m: random.normal(0, sqrt(2 / n), (n, m)),
    "he_uniform": lambda random, n, m: _uniform(random, sqrt(6 / n), n, m),
    "normal": lambda random, n, m: random.normal(0, 1, (n, m)),
    "uniform": lambda random, n, m: _uniform(random, 1, n, m),
    "zeros": lambda random, n, m: np.zeros((n, m)),
}
