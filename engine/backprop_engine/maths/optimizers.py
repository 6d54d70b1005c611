"""Each optimizer with its formulas. They follow PyTorch's definitions and defaults.

An optimizer turns gradients into the change to subtract from the parameters. Between steps it
keeps `memory`: one row for each name in `remembers`, one column for each parameter.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from backprop_engine.arrays import Array

RMSPROP_DECAY = 0.99


class Knobs(NamedTuple):
    rate: float
    momentum: float
    beta1: float
    beta2: float
    epsilon: float


class Working(NamedTuple):
    """One line on the way to the update. Without `compute`, the value is the one in memory."""

    name: str
    formula: str
    about: str
    compute: Callable[[Mapping[str, float]], float] | None = None


class Optimizer(Struct, frozen=True):
    """Formulas may use {w}, {g}, the step count {t}, knobs, workings and {old_NAME}."""

    name: str
    about: str
    change: Callable[[Array, Array, int, Knobs, Array], object]  # (g, memory, t, knobs, out)
    formula: str
    workings: tuple[Working, ...] = ()
    epsilon: float = 1e-8
    # `out` may be `g` itself.
    may_overwrite: bool = False

    @property
    def remembers(self) -> tuple[str, ...]:
        return tuple(working.name for working in self.workings if working.compute is None)


def _velocity(g: Array, memory: Array, knobs: Knobs) -> Array:
    velocity: Array = memory[0]
    velocity *= knobs.momentum
    velocity += g
    return velocity


def _running_mean(mean: Array, decay: float, latest: Array, scratch: Array) -> None:
    mean *= decay
    mean += np.multiply(latest, 1.0 - decay, scratch)


def _divide_by_root(g: Array, squares: Array, epsilon: float, rate: float, out: Array) -> None:
    """out = rate × g / (√squares + ε)"""
    np.add(np.sqrt(squares, out), epsilon, out)
    np.multiply(np.divide(g, out, out), rate, out)


def _momentum(g: Array, memory: Array, t: int, knobs: Knobs, out: Array) -> None:
    np.multiply(_velocity(g, memory, knobs), knobs.rate, out)


def _nesterov(g: Array, memory: Array, t: int, knobs: Knobs, out: Array) -> None:
    np.multiply(_velocity(g, memory, knobs), knobs.momentum, out)
    out += g
    out *= knobs.rate


def _adagrad(g: Array, memory: Array, t: int, knobs: Knobs, out: Array) -> None:
    squares = memory[0]
    squares += np.square(g, out)
    _divide_by_root(g, squares, knobs.epsilon, knobs.rate, out)


def _rmsprop(g: Array, memory: Array, t: int, knobs: Knobs, out: Array) -> None:
    _running_mean(memory[0], RMSPROP_DECAY, np.square(g, out), out)
    _divide_by_root(g, memory[0], knobs.epsilon, knobs.rate, out)


def _adam(g: Array, memory: Array, t: int, knobs: Knobs, out: Array) -> None:
    m, v = memory[0], memory[1]
    _running_mean(m, knobs.beta1, g, out)
    _running_mean(v, knobs.beta2, np.square(g, out), out)
    # Both corrections are folded into the two scalars, which saves two passes over the arrays.
    root = (1.0 - knobs.beta2**t) ** 0.5
    _divide_by_root(m, v, knobs.epsilon * root, knobs.rate * root / (1.0 - knobs.beta1**t), out)


_VELOCITY = Working(
    "v", "{momentum} × {old_v} + {g}", "The velocity: this gradient, plus most of the earlier ones."
)
_SCALED_UPDATE = "{w} − {rate} × {g} / (√{s} + {epsilon})"

_ALL = (
    Optimizer(
        "sgd",
        "steps against the gradient",
        change=lambda g, memory, t, knobs, out: np.multiply(g, knobs.rate, out),
        formula="{w} − {rate} × {g}",
        may_overwrite=True,
    ),
    Optimizer(
        "momentum",
        "steps against a velocity that gathers the gradients",
        change=_momentum,
        formula="{w} − {rate} × {v}",
        workings=(_VELOCITY,),
    ),
    Optimizer(
        "nesterov",
        "is momentum that looks one step ahead",
        change=_nesterov,
        formula="{w} − {rate} × ({g} + {momentum} × {v})",
        workings=(_VELOCITY,),
    ),
    Optimizer(
        "adagrad",
        "takes smaller steps where the gradients so far were large",
        change=_adagrad,
        formula=_SCALED_UPDATE,
        workings=(Working("s", "{old_s} + {g}²", "The sum of all squared gradients so far."),),
        epsilon=1e-10,
    ),
    Optimizer(
        "rmsprop",
        "takes smaller steps where recent gradients were large",
        change=_rmsprop,
        formula=_SCALED_UPDATE,
        workings=(
            Working(
                "s",
                f"{RMSPROP_DECAY} × {{old_s}} + {1 - RMSPROP_DECAY:g} × {{g}}²",
                "A running mean of the squared gradient.",
            ),
        ),
    ),
    Optimizer(
        "adam",
        "divides a running mean of the gradient by its running size",
        change=_adam,
        formula="{w} − {rate} × {m_hat} / (√{v_hat} + {epsilon})",
        workings=(
            Working(
                "m",
                "{beta1} × {old_m} + (1 − {beta1}) × {g}",
                "The first moment: a running mean of the gradient.",
            ),
            Working(
                "v",
                "{beta2} × {old_v} + (1 − {beta2}) × {g}²",
                "The second moment: a running mean of the squared gradient.",
            ),
            Working(
                "m_hat",
                "{m} / (1 − {beta1}^{t})",
                "The first moment, corrected for having started at 0.",
                lambda known: known["m"] / (1 - known["beta1"] ** known["t"]),
            ),
            Working(
                "v_hat",
                "{v} / (1 − {beta2}^{t})",
                "The second moment, corrected for having started at 0.",
                lambda known: known["v"] / (1 - known["beta2"] ** known["t"]),
            ),
        ),
    ),
)
OPTIMIZERS = {optimizer.name: optimizer for optimizer in _ALL}
