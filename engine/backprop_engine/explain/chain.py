"""A parameter's chain rule: a product of named factors, with sums where paths join."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from backprop_engine.arrays import Array
from backprop_engine.explain import factors
from backprop_engine.explain.formulas import Formula, Value, word
from backprop_engine.explain.tree import Node, Parts, product_of
from backprop_engine.explain.worked import Worked
from backprop_engine.network.quantity import LOSS, Quantity

# Longer sums list their largest terms first.
_MOST_IN_ORDER = 12
COLLAPSES = {
    "softmax": "Each output's −y/p cancels a p in softmax's slope, so the sum collapses to p − y.",
    "sigmoid": "The loss's slope divides by p(1 − p) and sigmoid's multiplies by it: p − y stays.",
}


def gradient(work: Worked, parameter: Quantity) -> Node:
    """The whole gradient: one product, or a sum over rows, shared units and the penalty."""
    value = factors.loss_derivative(work, parameter, 0)
    terms, penalty = work.gradient_terms(parameter), _penalty(work, parameter)
    if terms.size == 1 and not penalty:
        return replace(share(work, parameter, 0), value=value)
    rows, units = terms.shape

    def term(index: int) -> Node:
        if penalty and index == terms.size:
            return penalty
        row, offset = divmod(index, units)
        return share(work, parameter._replace(unit=work.units_of(parameter)[offset]), row)

    sources = [f"{rows:,} rows"] * (rows > 1) + [f"{units:,} units"] * (units > 1)
    summed = " and ".join(sources) or "this row"
    label = f"Σ {summed}" if sources else summed
    return Node(
        value,
        Formula(label + " + penalty" * bool(penalty), {}),
        f"The gradient adds up what comes from {summed}{', and the penalty' * bool(penalty)}.",
        parameter,
        "" if terms.any() else _why_all_zero(term(0), rows),
        Parts("+", terms.size + bool(penalty), term),
    )


def share(work: Worked, parameter: Quantity, row: int) -> Node:
    """What one row adds to the gradient; for a shared bias, through the one unit named."""
    chain = [
        *down_to_net(work, parameter.layer, parameter.unit, row),
        factors.input_factor(work, parameter, row),
    ]
    name = work.row_name(row)
    if len(work.units_of(parameter)) > 1:
        name += f", {work.names.neuron(parameter.layer, parameter.unit)}"
    dz = work.step.value(Quantity("dz", parameter.layer, parameter.unit), row)
    value = Value(word(name), dz * chain[-1].value.number)
    return _product(value, chain, f"What {name} adds to the gradient.", parameter)


def down_to_net(work: Worked, layer: int, unit: int, row: int) -> list[Node]:
    """The factors of ∂loss/∂z, from the loss or from the nearest place where paths join."""
    is_output = layer == work.shape.depth
    if is_output and (work.loss.needs or work.shape.layer(layer).activation.couples_units):
        return [_output_net(work, unit, row)]
    if is_output:
        chain = [factors.loss_factor(work, unit, row)]
    elif work.shape.widths[layer + 1] == 1:
        chain = _through(work, Quantity("W", layer + 1, 1, unit), row)
    else:
        chain = [_joined(work, layer, unit, row)]
    if not factors.is_passed_on(work, layer):
        chain.append(factors.activation_factor(work, layer, unit, row))
    return chain


def _through(work: Worked, weight: Quantity, row: int) -> list[Node]:
    return [*down_to_net(work, weight.layer, weight.unit, row), factors.weight_factor(work, weight)]


def _joined(work: Worked, layer: int, unit: int, row: int) -> Node:
    """∂loss/∂a for a neuron that feeds several."""
    output, name = Quantity("a", layer, unit), work.names.neuron(layer, unit)
    terms = work.onward_terms(layer, unit, row)

    def term(index: int) -> Node:
        weight = Quantity("W", layer + 1, index + 1, unit)
        onward = work.names.neuron(weight.layer, weight.unit)
        value = Value(word(f"via {onward}"), float(terms[index]))
        about = f"What comes back to {name} through {onward}."
        return _product(value, _through(work, weight, row), about, weight)

    return Node(
        factors.loss_derivative(work, output, row),
        Formula(f"Σ {len(terms):,} paths", {}),
        f"{name} feeds {len(terms):,} neurons, so what comes back from each is added up.",
        output,
        "" if terms.any() else f"nothing comes back to {name}: each path has a factor of 0",
        _sum_of(terms, term),
    )


def _output_net(work: Worked, unit: int, row: int) -> Node:
    """∂loss/∂z at a softmax, or where a cross-entropy makes it collapse."""
    depth = work.shape.depth
    net, name = Quantity("z", depth, unit), work.names.neuron(depth, unit)
    if work.shape.layer(depth).activation.couples_units:
        terms = work.softmax_terms(unit, row)

        def term(index: int) -> Node:
            other = work.names.neuron(depth, index + 1)
            chain = [
                factors.loss_factor(work, index + 1, row),
                factors.softmax_factor(work, index + 1, unit, row),
            ]
            about = f"How {name}'s net input moves the loss through {other}'s probability."
            value = Value(word(f"via {other}"), float(terms[index]))
            return _product(value, chain, about, Quantity("a", depth, index + 1))

        parts = _sum_of(terms, term)
    else:
        parts = product_of(
            [
                factors.loss_factor(work, unit, row),
                factors.activation_factor(work, depth, unit, row),
            ]
        )
    value = factors.loss_derivative(work, net, row)
    if not work.loss.needs:
        about = f"Softmax: {name}'s net input moves every output, so their effects are added up."
        return Node(value, Formula(f"Σ {len(parts):,} outputs", {}), about, net, parts=parts)
    formula = work.collapsed_slope(unit, row, short=True)
    reason = f"{name}'s prediction equals its target"
    return Node(value, formula, COLLAPSES[work.loss.needs], net, reason, parts)


def _penalty(work: Worked, parameter: Quantity) -> Node | None:
    if (slope := work.penalty_slope(parameter)) is None:
        return None
    about = "The penalty pulls each weight towards 0, once a step."
    return Node(Value(word("penalty"), slope[1]), slope[0], about, LOSS, "the weight is 0")


def _product(value: Value, chain: list[Node], about: str, spot: Quantity) -> Node:
    values = {f"f{place}": factor.value for place, factor in enumerate(chain)}
    formula = Formula(" × ".join(f"{{{slot}}}" for slot in values), values)
    return Node(value, formula, about, spot, parts=product_of(chain))


def _sum_of(terms: Array, term: Callable[[int], Node]) -> Parts:
    if len(terms) <= _MOST_IN_ORDER:
        return Parts("+", len(terms), term)
    order = np.argsort(-np.abs(terms), kind="stable")
    return Parts("+", len(terms), lambda place: term(int(order[place])))


def _why_all_zero(first: Node, rows: int) -> str:
    reason = first.why_zero()
    if rows == 1:
        return reason
    return f"every row gives 0; in {first.value.symbol.text}, {reason.removesuffix(' in this row')}"
