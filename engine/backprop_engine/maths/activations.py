"""Each activation with its slope and its formulas. They follow PyTorch, kinks included.

The functions write into `out`, so that a step allocates next to nothing.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from backprop_engine.arrays import Array
from backprop_engine.maths.shortcuts import constant, row_max, row_sum

LEAK = 0.01
SOFTPLUS_IS_LINEAR_ABOVE = 20.0
SIGMOID_IS_ONE_ABOVE = constant(40.0)
ZERO, ONE = constant(0.0), constant(1.0)


class Activation(Struct, frozen=True):
    """a = f(z). In the formulas, {z} and {a} stand for a symbol or for its number."""

    name: str
    about: str
    apply: Callable[[Array, Array], object]  # (z, out)
    slope: Callable[[Array, Array, Array], object]  # (z, a, out)
    formula: str
    slope_formula: str
    # The two formulas for z ≤ 0, where they differ.
    negative_side: tuple[str, str] | None = None
    # The slope jumps at z = 0.
    has_kink: bool = False
    # Each output depends on every net input of the layer, and `slope` is only ∂a[j]/∂z[j].
    couples_units: bool = False
    # The values at which the output levels off.
    plateaus: tuple[float, ...] = ()

    def formulas_at(self, z: float) -> tuple[str, str]:
        if self.negative_side and z <= 0:
            return self.negative_side
        return self.formula, self.slope_formula


def sigmoid(z: Array, out: Array) -> Array:
    # In this form nothing overflows, and tiny outputs keep all their digits.
    np.exp(np.minimum(z, SIGMOID_IS_ONE_ABOVE[out.dtype], out=out), out)
    np.divide(out, out + ONE[out.dtype], out)
    return out


def softmax(z: Array, out: Array) -> None:
    # A shift leaves the result as it is, and keeps exp from overflowing.
    np.exp(np.subtract(z, row_max(z), out), out)
    np.divide(out, row_sum(out), out)


def _step(z: Array, a: Array, out: Array) -> Array:
    out[...] = z > ZERO[out.dtype]
    return out


def _softplus(z: Array, out: Array) -> None:
    out[...] = np.where(z > SOFTPLUS_IS_LINEAR_ABOVE, z, np.logaddexp(0.0, z))


def _silu_slope(z: Array, a: Array, out: Array) -> None:
    # The formula, rearranged so that a large z does not cancel itself out.
    gate = sigmoid(z, out)
    gate += a * (1.0 - gate)


def _a_times_one_minus_a(z: Array, a: Array, out: Array) -> None:
    np.multiply(a, np.subtract(ONE[out.dtype], a, out), out)


_ALL = (
    Activation(
        "identity",
        "passes the net input on unchanged",
        apply=lambda z, out: np.positive(z, out),
        slope=lambda z, a, out: out.fill(1.0),
        formula="{z}",
        slope_formula="1",
    ),
    Activation(
        "sigmoid",
        "squeezes the net input into 0 … 1",
        apply=sigmoid,
        slope=_a_times_one_minus_a,
        formula="1 / (1 + exp(−{z}))",
        slope_formula="{a}(1 − {a})",
        plateaus=(0.0, 1.0),
    ),
    Activation(
        "tanh",
        "squeezes the net input into −1 … 1",
        apply=lambda z, out: np.tanh(z, out),
        slope=lambda z, a, out: np.subtract(ONE[out.dtype], np.square(a, out), out),
        formula="tanh({z})",
        slope_formula="1 − {a}²",
        plateaus=(-1.0, 1.0),
    ),
    Activation(
        "relu",
        "passes a positive net input on, and is off otherwise",
        apply=lambda z, out: np.maximum(z, ZERO[out.dtype], out=out),
        slope=_step,
        formula="max(0, {z})",
        slope_formula="1",
        negative_side=("max(0, {z})", "0"),
        has_kink=True,
    ),
    Activation(
        "leaky_relu",
        "passes a positive net input on, and a hundredth of a negative one",
        apply=lambda z, out: np.maximum(z, np.multiply(z, LEAK, out), out=out),
        slope=lambda z, a, out: np.maximum(_step(z, a, out), LEAK, out=out),
        formula="{z}",
        slope_formula="1",
        negative_side=(f"{LEAK} × {{z}}", f"{LEAK}"),
        has_kink=True,
    ),
    Activation(
        "elu",
        "passes a positive net input on, and bends a negative one towards −1",
        apply=lambda z, out: np.add(np.maximum(z, 0.0), np.expm1(np.minimum(z, 0.0)), out),
        slope=lambda z, a, out: np.exp(np.minimum(z, 0.0), out),
        formula="{z}",
        slope_formula="1",
        negative_side=("exp({z}) − 1", "exp({z})"),
    ),
    Activation(
        "softplus",
        "is a ReLU with a rounded corner",
        apply=_softplus,
        slope=lambda z, a, out: np.maximum(sigmoid(z, out), z > SOFTPLUS_IS_LINEAR_ABOVE, out=out),
        formula="ln(1 + exp({z}))",
        slope_formula="sigmoid({z})",
    ),
    Activation(
        "silu",
        "multiplies the net input by its sigmoid",
        apply=lambda z, out: np.multiply(z, sigmoid(z, out), out),
        slope=_silu_slope,
        formula="{z} × sigmoid({z})",
        slope_formula="{a} + sigmoid({z})(1 − {a})",
    ),
    Activation(
        "softmax",
        "turns the layer's net inputs into probabilities that add up to 1",
        apply=softmax,
        slope=_a_times_one_minus_a,
        formula="exp({z}) / {total}",
        slope_formula="{a}(1 − {a})",
        couples_units=True,
    ),
)
ACTIVATIONS = {activation.name: activation for activation in _ALL}
