"""One parameter's chain rule, as a document."""

from collections.abc import Iterator, Sequence

from backprop_engine.explain import chain
from backprop_engine.explain.formulas import Equation, Formula, Value, word
from backprop_engine.explain.paths import Path, path_count
from backprop_engine.explain.tree import Node, Parts
from backprop_engine.explain.updates import update
from backprop_engine.explain.worked import Worked
from backprop_engine.network.quantity import LOSS, Quantity
from backprop_engine.render.blocks import Block, Heading, Paragraph, Product, Table
from backprop_engine.render.chain import factor_in_numbers, mistake_remark, remarks
from backprop_engine.text import number


def explanation(
    work: Worked, parameter: Quantity, paths: Sequence[Path] = (), row: int = 0
) -> Iterator[Block]:
    step = work.step
    yield Heading(1, f"{work.names.heading(parameter)}: step {step.number:,}, epoch {step.epoch:,}")
    whole, check = chain.gradient(work, parameter), work.check(parameter)
    is_sum = whole.parts is not None and whole.parts.operator == "+"
    shown = chain.share(work, parameter, row) if is_sum else whole
    factors = list(shown.parts or ())
    yield Product(shown.value, factors, None if is_sum else check)
    yield from (Paragraph(_sentence(factor)) for factor in factors)
    for node in (factors[0], whole) if is_sum else (factors[0],):
        if node.parts:
            yield from _opened(node, node.parts, work.most_terms)
    if is_sum:
        yield Paragraph(f"The numeric check gives {number(check.gradient)}.")
    yield from map(Paragraph, remarks(whole, check))
    if paths and path_count(work, parameter) > 1:
        yield from _paths(work, parameter, paths)
    equations = update(work, parameter)
    yield Heading(2, "Update")
    yield Paragraph(" ".join(equation.about for equation in equations))
    yield from equations
    if remark := mistake_remark(work, parameter):
        yield Paragraph(remark)


def _sentence(factor: Node) -> str:
    return f"{factor.value.symbol.text}: {factor.about} {factor_in_numbers(factor)}".strip()


def _opened(node: Node, parts: Parts, most: int) -> Iterator[Block]:
    yield Heading(2, f"Inside {node.value.symbol.text}")
    if parts.operator == "×":
        yield Product(node.value, list(parts))
        return
    shown = len(parts) if len(parts) <= most else most // 2
    terms = [parts[place] for place in range(shown)]
    if shown < len(parts) and (last := parts[len(parts) - 1]).spot == LOSS:
        terms.append(last)  # The penalty is never left out.
    yield from (Equation(term.value, term.formula) for term in terms)
    values = {f"t{place}": term.value for place, term in enumerate(terms)}
    if left_out := len(parts) - len(terms):
        rest = node.value.number - sum(term.value.number for term in terms)
        values["rest"] = Value(word(f"({left_out:,} others)"), rest)
    yield Equation(node.value, Formula(" + ".join(f"{{{slot}}}" for slot in values), values))


def _paths(work: Worked, parameter: Quantity, paths: Sequence[Path]) -> Iterator[Block]:
    yield Heading(2, f"The largest {len(paths):,} of {path_count(work, parameter):,} paths")
    rows = []
    for path in paths:
        route = (work.names.neuron(*place) for place in enumerate(path.units, parameter.layer))
        factors = " × ".join(number(factor.number, 3) for factor in path.factors)
        cells = [work.row_name(path.row), " → ".join(route), number(path.product), factors]
        rows.append(cells)
    yield Table(["", "through", "product", "factors, from the loss down"], rows)
