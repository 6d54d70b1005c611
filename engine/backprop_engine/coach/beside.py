"""A mistaken calculation, written out with the same formulas as the right one."""

from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from backprop_engine.coach.rehearsal import Rehearsal, Working
from backprop_engine.coach.search import Mistakes
from backprop_engine.explain.calculations import calculate
from backprop_engine.explain.formulas import Equation, Formula, Value, word
from backprop_engine.explain.names import Names
from backprop_engine.explain.worked import Worked
from backprop_engine.maths.activations import ACTIVATIONS
from backprop_engine.maths.losses import LOSSES
from backprop_engine.network.quantity import Quantity
from backprop_engine.network.shape import Shape
from backprop_engine.network.step import Step, calculation_order
from backprop_engine.training.mistakes import Variant

_MOST_TERMS = 4


class Comparison(NamedTuple):
    quantity: Quantity
    right: Equation
    theirs: Equation


def origin(rehearsal: Rehearsal, mistakes: Mistakes, variant: Variant, near: Quantity) -> Quantity:
    """Where one of the mistakes first changes a value, on the way to `near` if it can be."""
    theirs = rehearsal.record(mistakes)
    without = rehearsal.record([each for each in mistakes if each != variant])
    for kind, layer in calculation_order(theirs.shape):
        if not layer:
            continue
        with np.errstate(all="ignore"):
            gaps = np.abs(theirs.array(kind, layer) - without.array(kind, layer))
        gaps = gaps[0] if kind[-1] in "za" else gaps
        if not (gaps > 0).any():
            continue
        own = Quantity(kind, layer, near.unit, max(near.source, 1) * ("W" in kind))
        if (
            layer == near.layer
            and gaps.reshape(-1, gaps.shape[-1])[max(own.source - 1, 0), own.unit - 1]
        ):
            return own
        *sources, unit = (int(place) + 1 for place in np.unravel_index(gaps.argmax(), gaps.shape))
        return Quantity(kind, layer, unit, *sources)
    return near


def compare(
    rehearsal: Rehearsal, mistakes: Mistakes, quantity: Quantity, names: Names
) -> Comparison:
    right = calculate(Worked(rehearsal.step, names, _MOST_TERMS), quantity).result
    working = Working(rehearsal, mistakes)
    working.work()
    at = quantity.layer + (quantity.kind == "da" and quantity.layer < names.shape.depth)
    acting = {each.name for each in mistakes if at in each.layers}
    step = _as_they_see_it(
        replace(rehearsal.record(mistakes), mistakes=()), working, quantity, acting
    )
    theirs = calculate(Worked(step, names, _MOST_TERMS), quantity).result
    formula, factor = theirs.formula, working.model.rules[-1].error_factor(len(step.y))
    if quantity.kind == "da" and at == quantity.layer and factor != 1:
        values = {**formula.values, "factor": Value(word("factor"), factor)}
        formula = Formula(f"{{factor}} × ({formula.template})", values)
    if quantity.kind == "db" and "untrained-bias" in acting:
        formula = Formula("0", {})
    elif quantity.kind in ("dW", "db") and "stale-gradients" in acting:
        previous = np.broadcast_to(rehearsal.previous_gradients, step.shape.size)
        old = Value(word("previous"), previous[step.shape.index(quantity.plain)])
        formula = formula.plus(Formula("{previous}", {"previous": old}))
    return Comparison(quantity, right, theirs._replace(formula=formula))


def _as_they_see_it(step: Step, working: Working, quantity: Quantity, acting: set[str]) -> Step:
    """The step with what their rules hand to this calculation in place of what it should get."""
    kind, index = quantity.kind, quantity.layer - 1
    layer, rules = working.network.layers[index], working.model.rules[index]

    def with_record(**changes: Any) -> tuple[Any, ...]:
        return (
            *step.layers[:index],
            replace(step.layers[index], **changes),
            *step.layers[index + 1 :],
        )

    def with_shape(**changes: Any) -> Shape:
        layers = step.shape.layers
        return Shape((*layers[:index], replace(layers[index], **changes), *layers[index + 1 :]))

    if kind == "z" and "missing-bias" in acting:
        return replace(step, shape=with_shape(bias="none"))
    if kind == "da" and layer.above:
        parameters = step.parameters.astype(float)
        weights = layer.above.shape.weights(parameters)
        weights[...] = working.model.rules[index + 1].back_weights(layer.above).T
        return replace(step, parameters=parameters)
    plain_error = replace(step.objective.loss, slope_formula="{a} − {y}", needs=None)
    if kind == "da" and "wrong-loss-slope" in acting:
        return replace(step, objective=replace(step.objective, loss=plain_error))
    if kind == "dz":
        activation = ACTIVATIONS["identity"] if "missing-slope" in acting else layer.activation
        if "softmax-diagonal" in acting:
            activation = replace(activation, couples_units=False)
        z, a = rules.slope_point(layer)
        # Any loss without the shortcut to a − y.
        objective = replace(step.objective, loss=LOSSES["sse"])
        shape = with_shape(activation=activation)
        return replace(step, shape=shape, layers=with_record(z=z, a=a), objective=objective)
    if kind == "dW":
        if "missing-penalty" in acting:
            step = replace(step, objective=replace(step.objective, l1=0.0, l2=0.0))
        inputs = rules.gradient_inputs(layer)
        layers = with_record(inputs=inputs)
        if index:
            layers = (*layers[: index - 1], replace(layers[index - 1], a=inputs), *layers[index:])
        return replace(step, layers=layers)
    if kind.startswith("new"):
        knobs = step.update.knobs
        knobs = knobs._replace(rate=knobs.rate * rules.update_factor(knobs.rate))
        return replace(step, update=replace(step.update, knobs=knobs))
    return step
