"""Each quantity of a step written out, as one would work it by hand."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from backprop_engine.explain import chain
from backprop_engine.explain.factors import softmax_factor
from backprop_engine.explain.formulas import Equation, Formula, Symbol, Value, sum_of_products, word
from backprop_engine.explain.losses import loss_equations, penalty_equations
from backprop_engine.explain.updates import update
from backprop_engine.explain.worked import Worked
from backprop_engine.network.quantity import Quantity


class Calculation(NamedTuple):
    quantity: Quantity
    # The workings, and last the quantity itself.
    equations: Sequence[Equation]
    # What follows from it without being part of it: the penalty, after the loss.
    extras: Sequence[Equation] = ()
    # For a gradient of 0. It may hold users' text.
    why_zero: str = ""
    # What training used instead, where the lesson's mistakes change it.
    mistaken: Value | None = None

    @property
    def result(self) -> Equation:
        return self.equations[-1]


@np.errstate(all="ignore")
def calculate(work: Worked, quantity: Quantity, row: int = 0) -> Calculation:
    """`row` counts from 0 within the batch, and matters to z, a, da and dz."""
    equations = _WRITERS[quantity.kind](work, quantity, row)
    result, why_zero = equations[-1].result, ""
    if quantity.kind in ("dW", "db") and result.number == 0:
        why_zero = chain.gradient(work, quantity.plain).why_zero()
    trained = result._replace(number=work.trained.value(quantity, row))
    return Calculation(
        quantity,
        equations,
        penalty_equations(work) if quantity.kind == "loss" else (),
        why_zero,
        None if str(trained) == str(result) else trained,
    )


def _net_input(work: Worked, z: Quantity, row: int) -> list[Equation]:
    def factors(index: int) -> tuple[Value, Value]:
        weight = Quantity("W", z.layer, z.unit, index + 1)
        return work.value(weight), work.incoming(weight, row)

    terms = work.step.layer(z.layer).inputs[row] * work.step.array("W", z.layer)[:, z.unit - 1]
    formula = sum_of_products(terms, factors, work.most_terms)
    about = f"{_neuron(work, z)}'s net input: each weight times what comes in along it, added up"
    if work.shape.layer(z.layer).bias_count:
        formula = formula.plus(work.only(z._replace(kind="b")))
        about += ", plus the bias"
    return [Equation(work.value(z, row), formula, about + ".")]


def _output(work: Worked, a: Quantity, row: int) -> list[Equation]:
    activation = work.shape.layer(a.layer).activation
    values = work.neuron_values(a.layer, a.unit, row, short=False)
    template, workings = activation.formulas_at(values["z"].number)[0], []
    about = f"{_neuron(work, a)}'s output: {activation.name} {activation.about}."
    if activation.couples_units:
        z = work.step.layer(a.layer).z[row].astype(np.float64)
        total_about = "The sum of exp over all of the layer's net inputs."
        # Softmax is the same after any shift, and by hand one is needed only if exp overflows.
        shift = float(z.max()) if abs(z.max()) > 100 else 0.0
        if shift:
            template = template.replace("{z}", "{z} − {shift}")
            values["shift"] = Value(word("max"), shift)
            total_about += " The largest is taken from each first, so that exp cannot overflow."
        powers = np.exp(z - shift)

        def power(index: int) -> tuple[Value]:
            text, latex = work.names.symbol(Quantity("z", a.layer, index + 1))
            less = " − max" * bool(shift), r" - \max" * bool(shift)
            return (
                Value(Symbol(f"exp({text}{less[0]})", rf"e^{{{latex}{less[1]}}}"), powers[index]),
            )

        values["total"] = Value(Symbol("S", "S"), float(powers.sum()))
        total = sum_of_products(powers, power, work.most_terms)
        workings.append(Equation(values["total"], total, total_about))
    return [*workings, Equation(values["a"], Formula(template, values), about)]


def _output_slope(work: Worked, da: Quantity, row: int) -> list[Equation]:
    about = f"How the loss changes with {_neuron(work, da)}'s output"
    if da.layer == work.shape.depth:
        mean = f", divided by {work.divisor:,} as the loss is" * (work.divisor > 1)
        about += f": the slope of {work.loss.name}{mean}."
        return [Equation(work.value(da, row), work.loss_slope(da.unit, row), about)]

    def factors(index: int) -> tuple[Value, Value]:
        onward = Quantity("dz", da.layer + 1, index + 1)
        return work.value(onward, row), work.value(onward._replace(kind="W", source=da.unit))

    formula = sum_of_products(work.onward_terms(da.layer, da.unit, row), factors, work.most_terms)
    about += ": the error of each neuron that it feeds, back through the weight before its update."
    return [Equation(work.value(da, row), formula, about)]


def _net_slope(work: Worked, dz: Quantity, row: int) -> list[Equation]:
    result, activation = work.value(dz, row), work.shape.layer(dz.layer).activation
    about = f"How the loss changes with {_neuron(work, dz)}'s net input: "
    if activation.couples_units:
        terms = work.softmax_terms(dz.unit, row)
        slopes: dict[int, Equation] = {}

        def factors(index: int) -> tuple[Value, Value]:
            node = softmax_factor(work, index + 1, dz.unit, row)
            slopes[index] = Equation(node.value, node.formula, node.about)
            return work.value(Quantity("da", dz.layer, index + 1), row), node.value

        formula = sum_of_products(terms, factors, work.most_terms)
        about += "under softmax it moves every output, so their effects are added up."
        equations = [*slopes.values(), Equation(result, formula, about)]
    else:
        slope = work.activation_slope(dz.layer, dz.unit, row)
        template = "{da} × " + slope.as_factor
        values = {**slope.values, "da": work.value(dz._replace(kind="da"), row)}
        about += f"the slope so far, times the slope of its {activation.name}."
        equations = [Equation(result, Formula(template, values), about)]
    if work.loss.needs and dz.layer == work.shape.depth:
        short = work.collapsed_slope(dz.unit, row)
        equations.append(Equation(result, short, chain.COLLAPSES[work.loss.needs]))
    return equations


def _gradient(work: Worked, gradient: Quantity, row: int) -> list[Equation]:
    parameter = gradient.plain
    terms, units = work.gradient_terms(parameter), work.units_of(parameter)

    def factors(index: int) -> list[Value]:
        own_row, offset = divmod(index, len(units))
        values = [work.value(Quantity("dz", gradient.layer, units[offset]), own_row)]
        values += [work.incoming(parameter, own_row)] if parameter.source else []
        return values if len(terms) == 1 else [_in_row(work, value, own_row) for value in values]

    formula = sum_of_products(terms.ravel(), factors, work.most_terms)
    about = "The gradient of a weight: its neuron's error, times what came in along it"
    if not parameter.source:
        about = "The gradient of a bias is its neuron's error"
        about += ", added up over the units that share it" * (len(units) > 1)
    about += ", added up over the batch's rows" * (len(terms) > 1)
    if penalty := work.penalty_slope(parameter):
        formula, about = formula.plus(penalty[0]), about + ", plus the penalty's slope"
    return [Equation(work.value(gradient), formula, about + ".")]


def _in_row(work: Worked, value: Value, row: int) -> Value:
    text, latex = value.symbol
    name = work.row_name(row)
    return value._replace(symbol=Symbol(f"{text} ({name})", rf"{latex}\,\text{{({name})}}"))


def _neuron(work: Worked, quantity: Quantity) -> str:
    return work.names.neuron(quantity.layer, quantity.unit)


_WRITERS: dict[str, Callable[[Worked, Quantity, int], list[Equation]]] = {
    "z": _net_input,
    "a": _output,
    "loss": lambda work, loss, row: loss_equations(work, row),
    "da": _output_slope,
    "dz": _net_slope,
    "dW": _gradient,
    "db": _gradient,
    "new_W": lambda work, new, row: update(work, new.plain),
    "new_b": lambda work, new, row: update(work, new.plain),
}
