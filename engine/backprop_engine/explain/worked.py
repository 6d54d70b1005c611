"""A step with a notation to read it in: the small formulas that all explanations are made of."""

from functools import cached_property, lru_cache, partial

import numpy as np

from backprop_engine.arrays import Array
from backprop_engine.explain.formulas import Formula, Symbol, Value, just
from backprop_engine.explain.names import Names, output_of
from backprop_engine.explain.numeric import numeric_check
from backprop_engine.explain.truth import without_mistakes
from backprop_engine.network.quantity import Quantity
from backprop_engine.network.step import Step

L1 = Symbol("l1", r"\lambda_1")
L2 = Symbol("l2", r"\lambda_2")


class Worked:
    """`step` is always right arithmetic. `trained` differs where the lesson plants mistakes.

    A `row` counts from 0 within the batch. A sum writes out at most `most_terms` terms.
    """

    def __init__(self, step: Step, names: Names, most_terms: int = 8) -> None:
        self.trained = step
        self.step = without_mistakes(step)
        self.shape = step.shape
        self.names = names
        self.most_terms = most_terms
        # It takes two forward passes, and the screen asks again at each move over the factors.
        self.check = lru_cache(1)(partial(numeric_check, self.step))
        self.loss = step.objective.loss
        self.divisor = step.objective.divisor(*step.y.shape)

    @cached_property
    def slopes(self) -> list[Array]:
        """f′(z) for each layer, first layer first."""
        slopes = [np.empty_like(record.z) for record in self.step.layers]
        with np.errstate(all="ignore"):
            for layer, record, out in zip(self.shape.layers, self.step.layers, slopes, strict=True):
                layer.activation.slope(record.z, record.a, out)
        return slopes

    def value(self, quantity: Quantity, row: int = 0) -> Value:
        """Any quantity, or an input (kind "x") or a target (kind "y")."""
        symbol = self.names.symbol(quantity)
        if quantity.kind in ("x", "y"):
            cells = self.step.x if quantity.kind == "x" else self.step.y
            return Value(symbol, float(cells[row, quantity.unit - 1]))
        value = Value(symbol, self.step.value(quantity, row), quantity)
        return self.precise(value) if quantity.kind.startswith("new_") else value

    def precise(self, value: Value) -> Value:
        """With enough digits to show a small update."""
        return value._replace(digits=8 if self.step.parameters.dtype == np.float64 else 7)

    def incoming(self, parameter: Quantity, row: int) -> Value:
        return self.value(output_of(parameter.layer - 1, parameter.source), row)

    def row_name(self, row: int) -> str:
        return f"row {self.step.rows[row] + 1}"

    def neuron_values(self, layer: int, unit: int, row: int, short: bool) -> dict[str, Value]:
        """{z} and {a}, and at the output {y}. Short symbols do not say which neuron."""
        is_output = layer == self.shape.depth
        kinds = "zay" if is_output else "za"
        values = {kind: self.value(Quantity(kind, layer, unit), row) for kind in kinds}
        if short:
            keys = {"z": "this_z", "a": "prediction" if is_output else "this_a", "y": "this_y"}
            values = {k: v._replace(symbol=self.names.fixed(keys[k])) for k, v in values.items()}
        return values

    def activation_slope(self, layer: int, unit: int, row: int, short: bool = False) -> Formula:
        values = self.neuron_values(layer, unit, row, short)
        activation = self.shape.layer(layer).activation
        return Formula(activation.formulas_at(values["z"].number)[1], values)

    def loss_slope(self, unit: int, row: int, short: bool = False) -> Formula:
        values = self.neuron_values(self.shape.depth, unit, row, short)
        template = self.loss.formulas_at(values["a"].number, values["y"].number)[1]
        return Formula(template, values).divided(self.divisor)

    def collapsed_slope(self, unit: int, row: int, short: bool = False) -> Formula:
        """∂loss/∂z for a cross-entropy."""
        values = self.neuron_values(self.shape.depth, unit, row, short)
        values["targets"] = Value(Symbol("Σy", r"\sum y"), float(self.step.y[row].sum()))
        return Formula(self.loss.net_slope_formula, values).divided(self.divisor)

    def softmax_slope(self, output: int, unit: int, row: int) -> tuple[Formula, float]:
        """How one softmax output moves with one net input."""
        moved, own = (self.value(Quantity("a", self.shape.depth, k), row) for k in (output, unit))
        if output == unit:
            return Formula("{a}(1 − {a})", {"a": own}), own.number * (1 - own.number)
        return Formula("−{k} × {a}", {"k": moved, "a": own}), -moved.number * own.number

    @np.errstate(all="ignore")
    def softmax_terms(self, unit: int, row: int) -> Array:
        """What reaches one net input through each softmax output."""
        output = self.step.layers[-1]
        # For the cross-entropy, da × a is −y even where a has rounded to 0.
        pulls = (
            -self.step.y[row] / self.divisor if self.loss.needs else output.da[row] * output.a[row]
        )
        terms: Array = pulls * ((np.arange(len(pulls)) == unit - 1) - output.a[row, unit - 1])
        return terms

    @np.errstate(all="ignore")
    def onward_terms(self, layer: int, unit: int, row: int) -> Array:
        """What comes back to a hidden neuron through each unit of the next layer."""
        terms: Array = (
            self.step.layer(layer + 1).dz[row] * self.step.array("W", layer + 1)[unit - 1]
        )
        return terms

    def units_of(self, parameter: Quantity) -> range:
        """The units that a parameter feeds: all of the layer's for a shared bias."""
        layer = self.shape.layer(parameter.layer)
        if not parameter.source and layer.bias == "shared":
            return range(1, layer.units + 1)
        return range(parameter.unit, parameter.unit + 1)

    def inputs_of(self, parameter: Quantity) -> Array:
        """Rows × 1: what the parameter is multiplied by."""
        inputs = self.step.layer(parameter.layer).inputs
        return inputs[:, [parameter.source - 1]] if parameter.source else np.ones((len(inputs), 1))

    @np.errstate(all="ignore")
    def gradient_terms(self, parameter: Quantity) -> Array:
        """Rows × `units_of`: with the penalty's, they add up to the gradient."""
        units = self.units_of(parameter)
        dz = self.step.layer(parameter.layer).dz[:, units.start - 1 : units.stop - 1]
        return dz * self.inputs_of(parameter)

    def penalty_slope(self, parameter: Quantity) -> tuple[Formula, float] | None:
        objective = self.step.objective
        if not parameter.source or not (objective.l1 or objective.l2):
            return None
        weight = self.value(parameter)
        terms = {"{l1} × sign({w})": objective.l1, "{l2} × {w}": objective.l2}
        values = {"w": weight, "l1": Value(L1, objective.l1), "l2": Value(L2, objective.l2)}
        slope = objective.l1 * float(np.sign(weight.number)) + objective.l2 * weight.number
        return Formula(" + ".join(term for term, size in terms.items() if size), values), slope

    def only(self, quantity: Quantity, row: int = 0) -> Formula:
        return just(self.value(quantity, row), quantity.kind)
