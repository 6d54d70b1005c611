"""Checks a gradient without calculus: nudge the parameter both ways and see how the loss moves."""

from typing import Literal, NamedTuple

import numpy as np

from backprop_engine.arrays import Array
from backprop_engine.network.model import Model
from backprop_engine.network.quantity import Quantity
from backprop_engine.network.step import Step

Verdict = Literal["agrees", "kink", "unresolved", "rounded", "differs"]
REMARKS: dict[Verdict, str] = {
    "agrees": "",
    "kink": "The nudge crosses a kink, where the slope jumps, so it cannot check this gradient.",
    "unresolved": "This gradient is below what differences can resolve.",
    "rounded": "They differ only because float32 has rounded: in float64 they agree.",
    "differs": "The loss bends too sharply here, or has overflowed, for a difference to follow it.",
}
# The first suits nearly every step. The others serve where the loss is very sharp or very flat.
_NUDGES = (1e-5, 1e-7, 1e-9, 1e-3)
_TOLERANCE = 1e-5


class NumericCheck(NamedTuple):
    gradient: float
    verdict: Verdict


@np.errstate(all="ignore")
def numeric_check(step: Step, parameter: Quantity) -> NumericCheck:
    """A central difference in float64, against the gradient of a step without mistakes."""
    model, slots = step.model(), step.shape.slots(parameter)
    value, claimed = step.value(parameter), step.value(parameter.derivative)
    x, y = step.x.astype(np.float64), step.y.astype(np.float64)
    is_single = step.parameters.dtype != np.float64
    exact = _gradient(model, x, y, slots) if is_single else claimed
    checks = []
    for relative in _NUDGES:
        nudge = relative * max(1.0, abs(value))
        (up, sides_up), (down, sides_down) = (
            _loss_at(model, x, y, parameter, value + change) for change in (nudge, -nudge)
        )
        numeric = (up - down) / (2 * nudge)
        noise = _rounding(step, up) / nudge
        if not all(map(np.array_equal, sides_up, sides_down)):
            return NumericCheck(numeric, "kink")
        if numeric == claimed == 0:
            return NumericCheck(numeric, "agrees")
        if abs(numeric - exact) <= _TOLERANCE * abs(exact):
            is_rounded = abs(claimed - exact) > 1e-3 * abs(exact)
            return NumericCheck(numeric, "rounded" if is_rounded else "agrees")
        is_noise = abs(numeric - exact) <= noise and (relative == _NUDGES[0])
        checks.append(NumericCheck(numeric, "unresolved" if is_noise else "differs"))
        if is_noise:
            break
    return checks[0]


def _gradient(model: Model, x: Array, y: Array, slots: slice) -> float:
    network = model.network(len(x))
    network.forward(x)
    network.backward(y)
    return float(model.gradients[slots.start])


def _loss_at(
    model: Model, x: Array, y: Array, parameter: Quantity, value: float
) -> tuple[float, list[Array]]:
    """The loss with the parameter's own penalty, and which side of each kink it is on."""
    model.parameters[model.shape.slots(parameter)] = value
    network, objective = model.network(len(x)), model.objective
    network.forward(x)
    loss = objective.batch_loss(network.output.z, network.output.a, y)
    onward = network.layers[parameter.layer - 1 :]
    sides = [np.sign(layer.z) for layer in onward if layer.activation.has_kink]
    if objective.loss.has_kink:
        sides.append(np.sign(network.output.a - y))
    if parameter.source:
        # The other weights' penalty does not move, and would only cost digits.
        loss += objective.l1 * abs(value) + 0.5 * objective.l2 * value * value
        sides.append(np.sign(np.array(value * objective.l1)))
    return loss, sides


def _rounding(step: Step, loss: float) -> float:
    """How far rounding alone may move the loss: each value's last digit, times its effect."""
    effects = [np.abs(layer.dz * layer.z).sum() for layer in step.layers]
    effects += [np.nansum(np.abs(layer.da * layer.a)) for layer in step.layers]
    return 8 * float(np.finfo(np.float64).eps) * (abs(loss) + float(sum(effects)))
