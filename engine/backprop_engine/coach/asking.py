"""Which quantities practice and worksheets ask for."""

import numpy as np

from backprop_engine.arrays import Array
from backprop_engine.errors import InputError
from backprop_engine.explain.truth import without_mistakes
from backprop_engine.network.naming import parse_quantity
from backprop_engine.network.quantity import LOSS, Quantity
from backprop_engine.network.sequence import Calculations
from backprop_engine.network.shape import Shape
from backprop_engine.network.step import Step
from backprop_engine.training.run import Run

MOST_BY_DEFAULT = 12


def asked(run: Run, number: int | None = None) -> list[Quantity]:
    """For that step, or else the lesson's `practice.step`, in the order of working out."""
    practice = run.lesson.practice
    if practice.ask:
        quantities = [_read(name, run.shape) for name in practice.ask]
    else:
        quantities = _along_one_path(
            without_mistakes(run.timeline.step_at(number or practice.step))
        )
    order = Calculations(run.shape)
    return [order[position] for position in sorted(set(map(order.position, quantities)))]


def _read(name: str, shape: Shape) -> Quantity:
    try:
        quantity = parse_quantity(name, shape)
    except InputError as error:
        raise InputError(f"practice.ask: {error}") from None
    if quantity.is_parameter:
        raise InputError(
            f"practice.ask: {name} is given, not worked out. "
            f"Ask for {quantity.derivative} or {quantity.new}."
        )
    return quantity


def _along_one_path(step: Step) -> list[Quantity]:
    """From one input, through one unit of each layer, to the loss and back."""
    shape, last = step.shape, step.shape.depth
    units = [_first_large(layer.dz[0]) for layer in step.layers]
    sources = [_first_large(step.x[0] * step.array("dW", 1)[:, units[0] - 1]), *units]

    def at(kind: str, layer: int) -> Quantity:
        return Quantity(kind, layer, units[layer - 1], sources[layer - 1] if "W" in kind else 0)

    def is_worth_asking(quantity: Quantity) -> bool:
        layer = shape.layer(quantity.layer)
        # These repeat the value before them.
        if quantity.kind in ("a", "dz") and layer.activation.name == "identity":
            return False
        if quantity.kind == "da" and layer.number == last and step.objective.loss.needs:
            return False
        if quantity.kind.endswith("b") and layer.bias in ("none", "frozen"):
            return False
        moves = quantity.derivative if quantity.kind.startswith("new") else quantity
        return step.value(moves) != 0

    ends = [at(kind, layer) for kind in ("z", "a", "da", "dz", "dW") for layer in (1, last)]
    extras = [at("new_W", 1), at("db", 1), at("new_W", last), at("new_b", 1)]
    wanted = [LOSS, *filter(is_worth_asking, dict.fromkeys(ends + extras))]
    return wanted[:MOST_BY_DEFAULT]


def _first_large(values: Array) -> int:
    sizes = np.abs(values)
    return int(np.argmax(sizes >= 0.1 * sizes.max())) + 1
