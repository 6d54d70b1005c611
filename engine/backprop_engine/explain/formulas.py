"""A formula that can be written out with its symbols, or with its numbers."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from backprop_engine.arrays import Array
from backprop_engine.network.quantity import Quantity
from backprop_engine.text import number

SLOT = re.compile(r"\{(\w+)\}")


class Symbol(NamedTuple):
    """It never holds users' text, so it needs no escaping."""

    text: str
    latex: str


def word(text: str) -> Symbol:
    return Symbol(text, rf"\text{{{text}}}")


def derivative(top: Symbol, bottom: Symbol) -> Symbol:
    return Symbol(
        f"∂{top.text}/∂{bottom.text}", rf"\frac{{\partial {top.latex}}}{{\partial {bottom.latex}}}"
    )


class Value(NamedTuple):
    """A number with its symbol and, if it is one of the step's quantities, its name."""

    symbol: Symbol
    number: float
    quantity: Quantity | None = None
    digits: int = 6

    def __str__(self) -> str:
        return number(self.number, self.digits)


def constant(count: int) -> Value:
    return Value(Symbol(str(count), str(count)), count, digits=12)


class Formula(NamedTuple):
    """`template` has a {slot} for each of the values that it uses."""

    template: str
    values: Mapping[str, Value]

    def symbols(self) -> str:
        def written(slot: re.Match[str]) -> str:
            text = self.values[slot[1]].symbol.text
            is_squared_ratio = "/" in text and self.template.startswith("²", slot.end())
            return f"({text})" if is_squared_ratio else text

        return SLOT.sub(written, self.template)

    def numbers(self, show: Callable[[Value], str] = str) -> str:
        return SLOT.sub(lambda slot: show(self.values[slot[1]]), self.for_numbers(show))

    def for_numbers(self, show: Callable[[Value], str] = str) -> str:
        """The template with the signs and brackets that numbers need and symbols do not."""
        template = self.template.replace("}(", "} × (")

        def bracketed(slot: re.Match[str]) -> str:
            shown = show(self.values[slot[1]])
            is_raised = template[slot.end() : slot.end() + 1] in ("²", "^")
            leads = slot.start() == 0 or template[: slot.start()].endswith(("(", "|", ", "))
            needs = (shown.startswith("−") and not leads) or (
                is_raised and (shown.startswith("−") or "e" in shown)
            )
            return f"({slot[0]})" if needs else slot[0]

        return SLOT.sub(bracketed, template)

    @property
    def as_factor(self) -> str:
        """The template, in brackets if it is a sum."""
        outermost = self.template
        while (peeled := re.sub(r"\([^()]*\)", "", outermost)) != outermost:
            outermost = peeled
        return f"({self.template})" if re.search(" [+−] ", outermost) else self.template

    def divided(self, divisor: int) -> "Formula":
        if divisor == 1:
            return self
        top = f"({self.template})" if " / " in self.template else self.as_factor
        return Formula(top + " / {divisor}", {**self.values, "divisor": constant(divisor)})

    def plus(self, other: "Formula") -> "Formula":
        return Formula(f"{self.template} + {other.template}", {**self.values, **other.values})


def just(value: Value, slot: str = "only") -> Formula:
    return Formula(f"{{{slot}}}", {slot: value})


def sum_of_products(terms: Array, factors: Callable[[int], Sequence[Value]], most: int) -> Formula:
    """`factors(i)` multiply to `terms[i]`. Past `most` terms, the small ones are put together."""
    shown = np.arange(len(terms))
    if len(terms) > most:
        shown = np.sort(np.argsort(-np.abs(terms), kind="stable")[: most // 2])
    values: dict[str, Value] = {}
    products = []
    for index in shown.tolist():
        own = {f"t{index}_{place}": value for place, value in enumerate(factors(index))}
        products.append(" × ".join(f"{{{slot}}}" for slot in own))
        values |= own
    if left_out := len(terms) - len(shown):
        rest = float(np.delete(terms, shown).sum())
        values["rest"] = Value(word(f"({left_out:,} smaller terms)"), rest)
        products.append("{rest}")
    return Formula(" + ".join(products), values)


class Equation(NamedTuple):
    """result = formula"""

    result: Value
    formula: Formula
    about: str = ""
