"""A step's loss written out: each output's term, the row, the batch, and the penalty."""

import numpy as np

from backprop_engine.explain.formulas import Equation, Formula, Symbol, Value, sum_of_products, word
from backprop_engine.explain.worked import L1, L2, Worked
from backprop_engine.network.quantity import LOSS


def loss_equations(work: Worked, row: int) -> list[Equation]:
    """One row's loss in full and then, for a batch, the step's."""
    step, output = work.step, work.step.layers[-1]
    if len(step.rows) == 1:
        return row_loss_equations(work, row)
    losses = work.loss.of_rows(output.z, output.a, step.y)
    formula = sum_of_products(
        losses, lambda index: [_part(work, work.row_name(index), losses[index])], work.most_terms
    )
    averages = step.objective.averages_rows
    about = f"The step's loss is the {'mean' if averages else 'sum'} of its rows' losses."
    total = Equation(work.value(LOSS), formula.divided(len(losses) if averages else 1), about)
    return [*row_loss_equations(work, row), total]


def row_loss_equations(work: Worked, row: int) -> list[Equation]:
    step, output, loss = work.step, work.step.layers[-1], work.loss
    own = (output.z[row : row + 1], output.a[row : row + 1], step.y[row : row + 1])
    terms, about = loss.terms(*own)[0], f"The loss, {loss.name}, is {loss.about}."
    result = work.value(LOSS)
    if len(step.rows) > 1:
        result = _part(work, work.row_name(row), loss.of_rows(*own)[0])
    if len(terms) == 1:
        return [Equation(result, _term(work, 1, row), about)]
    workings: list[Equation] = []

    def part(index: int) -> list[Value]:
        value = _part(work, work.names.neuron(work.shape.depth, index + 1), terms[index])
        workings.append(Equation(value, _term(work, index + 1, row)))
        return [value]

    formula = sum_of_products(terms, part, work.most_terms)
    divisor = len(terms) if loss.averages_outputs else 1
    return [*workings, Equation(result, formula.divided(divisor), about)]


def penalty_equations(work: Worked) -> list[Equation]:
    objective = work.step.objective
    if not (objective.l1 or objective.l2):
        return []
    weights = np.concatenate([work.step.array("W", n.number).ravel() for n in work.shape.layers])
    values = {
        "l1": Value(L1, objective.l1),
        "l2": Value(L2, objective.l2),
        "sizes": Value(Symbol("Σ|w|", r"\sum |w|"), float(np.abs(weights).sum())),
        "squares": Value(Symbol("Σw²", r"\sum w^2"), float(np.square(weights).sum())),
    }
    terms = {"{l1} × {sizes}": objective.l1, "½ × {l2} × {squares}": objective.l2}
    formula = Formula(" + ".join(term for term, size in terms.items() if size), values)
    about = "The penalty on the weights is added to the loss once a step. Biases are left out."
    return [Equation(Value(word("penalty"), work.step.penalty), formula, about)]


def _term(work: Worked, unit: int, row: int) -> Formula:
    values = work.neuron_values(work.shape.depth, unit, row, short=False)
    return Formula(work.loss.formulas_at(values["a"].number, values["y"].number)[0], values)


def _part(work: Worked, name: str, number: float) -> Value:
    text, latex = work.names.symbol(LOSS)
    return Value(Symbol(f"{text}({name})", rf"{latex}_{{\text{{{name}}}}}"), float(number))
