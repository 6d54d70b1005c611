"""Reads a quantity's name as people type it, and checks it against the network."""

import re

from backprop_engine.errors import InputError
from backprop_engine.network.quantity import LOSS, Quantity
from backprop_engine.network.shape import Shape

_INDEXED = re.compile(
    r"(d|new_?)?([wbza])([0-9]{1,9})[\[(]([0-9]{1,9})(?:(?:[,;]|\]\[)([0-9]{1,9}))?[\])]"
)
_THETA = re.compile(r"(d|new_?)?(?:theta|θ)_?([0-9]{1,9})")


def parse_quantity(name: str, shape: Shape) -> Quantity:
    typed = "".join(name.lower().split())
    if typed == "loss":
        return LOSS
    if found := _THETA.fullmatch(typed):
        plain = _weight_numbered(int(found[2]), shape)
    elif (found := _INDEXED.fullmatch(typed)) and (found[2] == "w") == bool(found[5]):
        plain = _checked(name, found[2], [int(part) for part in found.groups()[2:] if part], shape)
    else:
        raise InputError(
            f"{name!r} names nothing in the network. "
            "Names look like W1[2,1], b1[1], theta3, z1[1], a1[1], loss, dW1[2,1] or new_b1[1]."
        )
    if found[1] is None:
        return plain
    if found[1] == "d":
        return plain.derivative
    if not plain.is_parameter:
        raise InputError(f"{name!r}: only weights and biases get new values. Use {plain}.")
    return plain.new


def parse_parameter(name: str, shape: Shape) -> Quantity:
    """A weight or a bias, also when given by the name of its gradient or new value."""
    parameter = parse_quantity(name, shape).plain
    if not parameter.is_parameter:
        raise InputError(f"{name!r} is not a weight or a bias. Try W1[1,1], b1[1] or theta1.")
    return parameter


def _weight_numbered(theta: int, shape: Shape) -> Quantity:
    for layer in shape.layers:
        offset = theta - 1 - shape.weights_before(layer.number)
        if 0 <= offset < layer.inputs * layer.units:
            return shape.parameter_at(layer.start + offset)
    last = shape.weights_before(shape.depth + 1)
    raise InputError(f"There is no theta{theta}. The weights are theta1 to theta{last}.")


def _checked(name: str, letter: str, numbers: list[int], shape: Shape) -> Quantity:
    number, *sources, unit = numbers
    if not 1 <= number <= shape.depth:
        raise InputError(f"{name!r}: there is no layer {number}. Use 1 to {shape.depth}.")
    layer = shape.layer(number)
    if not 1 <= unit <= layer.units:
        raise InputError(f"{name!r}: layer {number} has no unit {unit}. Use 1 to {layer.units}.")
    if sources and not 1 <= sources[0] <= layer.inputs:
        raise InputError(
            f"{name!r}: layer {number} has no input {sources[0]}. Use 1 to {layer.inputs}."
        )
    if letter == "b" and layer.bias == "none":
        raise InputError(f"{name!r}: layer {number} has no biases. Name a weight instead.")
    return Quantity(letter.replace("w", "W"), number, unit, *sources)
