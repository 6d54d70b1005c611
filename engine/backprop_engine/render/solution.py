"""The worked solution of one step, from the forward pass to the new weights."""

from collections.abc import Iterator

import numpy as np

from backprop_engine.explain.calculations import Calculation, calculate
from backprop_engine.explain.losses import row_loss_equations
from backprop_engine.explain.worked import Worked
from backprop_engine.network.quantity import LOSS
from backprop_engine.network.sequence import Calculations
from backprop_engine.render import givens
from backprop_engine.render.blocks import Block, Heading, Paragraph

# Past these, a few stand for the rest.
_MOST_ROWS, _FEW_ROWS = 4, 2
_MOST_IN_GROUP, _FEW_IN_GROUP = 40, 3
GROUP_TITLES = {
    "z": "net inputs",
    "a": "outputs",
    "da": "the loss's slope at each output",
    "dz": "the error at each net input",
    "dW": "weight gradients",
    "db": "bias gradients",
    "new_W": "new weights",
    "new_b": "new biases",
}


def solution(work: Worked, title: str, everything: bool = False) -> Iterator[Block]:
    step, order = work.step, Calculations(work.shape)
    count = len(step.rows)
    rows = range(count if everything or count <= _MOST_ROWS else _FEW_ROWS)
    yield Heading(1, f"{title or 'Backpropagation'}: step {step.number:,}, epoch {step.epoch:,}")
    yield Paragraph(givens.network_sentence(work))
    if work.trained.mistakes:
        yield Paragraph(
            f"This lesson trains with mistakes, on purpose: {', '.join(work.trained.mistakes)}. "
            "The working below is right, and says where training uses another value."
        )
    if len(rows) < count:
        yield Paragraph(
            f"The batch has {count:,} rows. {len(rows)} are worked out; --all shows all."
        )
    for first in rows[::_MOST_ROWS]:
        yield from givens.row_table(work, rows[first : first + _MOST_ROWS], everything)
    yield from givens.weight_tables(work, everything)

    for group, (kind, layer) in enumerate(order.groups):
        if kind == "loss":
            yield Heading(2, "Loss")
            yield from _loss(work, rows)
            yield Heading(2, "Backward pass")
            continue
        if layer == 1 and kind in ("z", "new_W"):
            yield Heading(2, "Forward pass" if kind == "z" else "Update")
        yield Heading(3, f"Layer {layer}: {GROUP_TITLES[kind]}")
        yield from _group(work, order, group, rows if kind[-1] in "za" else range(1), everything)


def _loss(work: Worked, rows: range) -> Iterator[Block]:
    loss = calculate(work, LOSS, rows[-1])
    yield from map(Paragraph, dict.fromkeys(filter(None, (e.about for e in loss.equations))))
    for row in rows[:-1]:
        yield from row_loss_equations(work, row)
    yield from calculation_blocks(loss)


def _group(
    work: Worked, order: Calculations, group: int, rows: range, everything: bool
) -> Iterator[Block]:
    (kind, layer), start = order.groups[group], order.starts[group]
    count = order.starts[group + 1] - start
    offsets, which = list(range(count)), "first"
    if count > _MOST_IN_GROUP and not everything:
        offsets = offsets[:_FEW_IN_GROUP]
        if kind[-1] in "Wb":
            sizes = np.abs(work.step.array(f"d{kind[-1]}", layer)).ravel()
            offsets, which = np.argsort(-sizes)[:_FEW_IN_GROUP].tolist(), "largest gradients'"
    zeros: dict[str, list[str]] = {}
    for row in rows:
        for offset in offsets:
            calculation = calculate(work, order[start + offset], row)
            if offset == offsets[0]:
                abouts = dict.fromkeys(equation.about for equation in calculation.equations)
                name = f"In {work.row_name(row)}:" * (len(rows) > 1)
                if text := " ".join([*(abouts if row == 0 else ()), name]).strip():
                    yield Paragraph(text)
            yield from calculation_blocks(calculation)
            if calculation.why_zero:
                symbol = work.names.symbol(calculation.quantity.plain).text
                zeros.setdefault(calculation.why_zero, []).append(symbol)
    for reason, symbols in zeros.items():
        yield Paragraph(f"The gradient is 0 for {', '.join(symbols)} because {reason}.")
    if len(offsets) < count:
        yield Paragraph(f"Those are the {which} {len(offsets)} of {count:,}; --all shows all.")


def calculation_blocks(calculation: Calculation) -> Iterator[Block]:
    yield from calculation.equations
    if calculation.mistaken:
        yield Paragraph(f"With the mistakes, training uses {calculation.mistaken}.")
    for extra in calculation.extras:
        yield from (Paragraph(extra.about), extra)
