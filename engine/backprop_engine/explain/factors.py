"""The single factors of a chain rule, each with where it comes from and why it may be 0."""

from backprop_engine.explain.formulas import Formula, Symbol, Value, derivative
from backprop_engine.explain.names import output_of
from backprop_engine.explain.tree import Node
from backprop_engine.explain.worked import Worked
from backprop_engine.network.quantity import LOSS, Quantity


def loss_factor(work: Worked, unit: int, row: int) -> Node:
    """∂loss/∂a at an output."""
    output = Quantity("a", work.shape.depth, unit)
    name = work.names.neuron(output.layer, unit)
    about = f"How the loss ({work.loss.name}) changes with {name}'s prediction"
    if work.divisor > 1:
        about += f"; the loss is a mean of {work.divisor:,} terms"
    is_ignored = work.loss.needs == "softmax"
    return Node(
        loss_derivative(work, output, row),
        work.loss_slope(unit, row, short=True),
        about + ".",
        LOSS,
        f"{name}'s target is 0" if is_ignored else f"{name}'s prediction equals its target",
    )


def activation_factor(work: Worked, layer: int, unit: int, row: int) -> Node:
    """∂a/∂z"""
    z, a = Quantity("z", layer, unit), Quantity("a", layer, unit)
    activation, name = work.shape.layer(layer).activation, work.names.neuron(layer, unit)
    net = work.names.fixed("this_z").text
    about = f"The slope of {name}'s {activation.name} at its net input."
    if activation.negative_side:
        side = "≤" if work.step.value(z, row) <= 0 else ">"
        about = f"The slope of {name}'s {activation.name} where {net} {side} 0."
    return Node(
        Value(_ratio(work, a, z), float(work.slopes[layer - 1][row, unit - 1])),
        work.activation_slope(layer, unit, row, short=True),
        about,
        a,
        f"{name} is off: {net} ≤ 0"
        if activation.has_kink
        else f"{name} is saturated: its {activation.name} is flat there",
    )


def softmax_factor(work: Worked, output: int, unit: int, row: int) -> Node:
    """∂a/∂z between any two units of a softmax."""
    depth = work.shape.depth
    name = work.names.neuron(depth, unit)
    formula, slope = work.softmax_slope(output, unit, row)
    a = Quantity("a", depth, output)
    return Node(
        Value(_ratio(work, a, Quantity("z", depth, unit)), slope),
        formula,
        f"Softmax: raising {name}'s net input raises its own probability, and lowers the others.",
        a,
        "a probability has rounded to 0 or 1",
    )


def weight_factor(work: Worked, weight: Quantity) -> Node:
    """∂z/∂a of the layer below."""
    names, source = work.names, output_of(weight.layer - 1, weight.source)
    value = work.value(weight)
    return Node(
        Value(_ratio(work, _net_of(work, weight), source), value.number),
        work.only(weight),
        f"The weight on {names.place(weight)}, as it was before this update.",
        weight,
        f"the weight {value.symbol.text} on the way back is 0",
    )


def input_factor(work: Worked, parameter: Quantity, row: int) -> Node:
    """∂z/∂W or ∂z/∂b"""
    symbol = _ratio(work, _net_of(work, parameter), parameter)
    if not parameter.source:
        about = "A bias is added as it is, so its slope is 1."
        return Node(Value(symbol, 1.0), Formula("1", {}), about, parameter)
    source = output_of(parameter.layer - 1, parameter.source)
    label = work.names.label(source.layer, source.unit)
    return Node(
        Value(symbol, work.value(source, row).number),
        work.only(source, row),
        f"What the weight multiplies: the {'output of' if source.layer else 'input'} {label}.",
        source,
        f"{label}'s output is 0 in this row" if source.layer else f"{label} is 0 in this row",
    )


def loss_derivative(work: Worked, of: Quantity, row: int) -> Value:
    """A derivative written as ∂loss/∂…, also where the notation has a shorter name for it."""
    return work.value(of.derivative, row)._replace(symbol=_ratio(work, LOSS, of))


def is_passed_on(work: Worked, layer: int) -> bool:
    """An identity's factor is 1, and is left out as textbooks do."""
    return work.shape.layer(layer).activation.name == "identity"


def _net_of(work: Worked, parameter: Quantity) -> Quantity:
    kind = "a" if is_passed_on(work, parameter.layer) else "z"
    return Quantity(kind, parameter.layer, parameter.unit)


def _ratio(work: Worked, top: Quantity, bottom: Quantity) -> Symbol:
    return derivative(work.names.symbol(top), work.names.symbol(bottom))
