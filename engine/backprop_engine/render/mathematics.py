"""Formulas in LaTeX's mathematics, which Markdown and Jupyter use too."""

import re

from backprop_engine.explain.formulas import SLOT, Equation, Formula, Symbol, Value
from backprop_engine.render.blocks import Product
from backprop_engine.text import number

_SIGNS = {
    "−": "-",
    "×": r"\times",
    "²": "^2",
    "½": r"\tfrac{1}{2}",
    "Σ": r"\sum",
    "∞": r"\infty",
}
_TOKEN = re.compile(r"([√^]?)\{(\w+)\}|([a-z]+)(?=\()|([\d,]+ [a-z][a-z \d,]*|[a-z][a-z ]+)|(.)")
# About as many characters of plain text as fill a line of a page.
_LINE = 70
_FACTORS = 5


def latex_number(value: Value) -> str:
    text = "".join(_SIGNS.get(sign, sign) for sign in str(value)).replace("nan", r"\text{NaN}")
    return re.sub(r"e\+?(-?)0*(\d+)", r"{\\cdot}10^{\1\2}", text)


def inline(cell: Symbol | Value) -> str:
    return f"${cell.latex if isinstance(cell, Symbol) else latex_number(cell)}$"


def latex_formula(formula: Formula, in_numbers: bool = False) -> str:
    def token(found: re.Match[str]) -> str:
        prefix, slot, function, words, sign = found.groups()
        if function:
            return rf"\operatorname{{{function}}}"
        if words:
            return rf"\text{{ {words}}}"
        if sign:
            return _SIGNS.get(sign, sign)
        value = formula.values[slot]
        latex = latex_number(value) if in_numbers else value.symbol.latex
        if not in_numbers and found.string[found.end() :].startswith("²"):
            latex = rf"\left({latex}\right)" if "frac" in latex else f"{{{latex}}}"
        return {"√": rf"\sqrt{{{latex}}}", "^": f"^{{{latex}}}"}.get(prefix, latex)

    return _TOKEN.sub(token, formula.for_numbers() if in_numbers else formula.template)


def aligned_rows(block: Equation | Product) -> list[str]:
    """The rows of an `aligned` or `align*`, without the breaks between them."""
    if isinstance(block, Product):
        return _product_rows(block)
    result, formula = block.result, block.formula
    forms = [False] if formula.symbols() != formula.numbers() else []
    forms += [True] if formula.numbers() != str(result) else []
    if not forms or len(formula.symbols()) + len(formula.numbers()) < _LINE - 20:
        parts = [latex_formula(formula, in_numbers) for in_numbers in forms]
        return [f"{result.symbol.latex} &= " + " = ".join([*parts, latex_number(result)])]
    rows = [row for in_numbers in forms for row in _broken(formula, in_numbers)]
    return [f"{result.symbol.latex} {rows[0]}", *rows[1:], f"&= {latex_number(result)}"]


def _broken(formula: Formula, in_numbers: bool) -> list[str]:
    """A long sum goes on in further rows."""
    groups, length = [""], 0
    for piece in re.split(r"(?= \+ )", formula.template):
        part = Formula(piece, formula.values)
        size = len(part.numbers()) if in_numbers else _length_in_symbols(part)
        if groups[-1] and length + size > _LINE:
            groups, length = [*groups, ""], 0
        groups[-1], length = groups[-1] + piece, length + size
    rows = [latex_formula(Formula(group, formula.values), in_numbers) for group in groups]
    return [f"&= {rows[0]}", *(rf"&\quad {row}" for row in rows[1:])]


def _length_in_symbols(formula: Formula) -> int:
    """A fraction is as long as its longer half."""

    def longer_half(slot: re.Match[str]) -> str:
        symbol, bracket, remark = formula.values[slot[1]].symbol.text.partition(" (")
        return max(symbol.split("/"), key=len) + bracket + remark

    return len(SLOT.sub(longer_half, formula.template))


def _product_rows(product: Product) -> list[str]:
    factors = product.factors
    formulas = [factor.formula._replace(template=factor.formula.as_factor) for factor in factors]
    numbers = [latex_number(factor.value) for factor in factors]
    rows = [
        [factor.value.symbol.latex for factor in factors],
        [latex_formula(formula) for formula in formulas],
        [numbers[0], *(f"({text})" if text.startswith("-") else text for text in numbers[1:])],
        [latex_number(product.result)],
    ]
    # A long chain goes on in further rows, broken at the same factors in each form.
    lines = [
        (r"&\quad \times " if first else "&= ") + r" \times ".join(row[first : first + _FACTORS])
        for row in rows
        for first in range(0, len(row), _FACTORS)
    ]
    if product.check:
        numeric = number(product.check.gradient).replace("−", "-").replace("∞", "inf")
        lines[-1] += rf" \qquad \text{{(numeric: {numeric})}}"
    return [f"{product.result.symbol.latex} {lines[0]}", *lines[1:]]
