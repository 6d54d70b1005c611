"""What a step starts from: the network, the rows and the weights."""

from collections.abc import Iterator

from backprop_engine.explain.formulas import Value, word
from backprop_engine.explain.worked import Worked
from backprop_engine.network.quantity import Quantity
from backprop_engine.render.blocks import Block, Cell, Paragraph, Table
from backprop_engine.text import number

_MOST_COLUMNS, _MOST_LONG_COLUMNS = 8, 5
_MOST_WEIGHTS = 64
_BIASES = {"frozen": ", biases frozen", "shared": ", one shared bias", "none": ", no biases"}


def network_sentence(work: Worked) -> str:
    step = work.step
    layers = "; ".join(
        f"{layer.units} {layer.activation.name}{_BIASES.get(layer.bias, '')}"
        for layer in work.shape.layers
    )
    rate = f"{work.names.fixed('rate').text} = {number(step.update.knobs.rate)}"
    inputs = f"{work.shape.widths[0]} input{'s' * (work.shape.widths[0] > 1)}"
    return (
        f"The network: {inputs}; {layers}. The loss is {work.loss.name}: {work.loss.about}. "
        f"The optimizer is {step.update.optimizer.name}, with the learning rate {rate}."
    )


def row_table(work: Worked, rows: range, everything: bool = False) -> Iterator[Block]:
    """The inputs and targets of some of the batch's rows, as the network takes them."""
    depth, cells = work.shape.depth, list[list[Cell]]()
    for kind, layer, role in (("x", 0, "input"), ("y", depth, "target")):
        count = work.shape.widths[layer]
        shown = count if everything or count <= 2 * _MOST_COLUMNS else _MOST_COLUMNS
        for unit in range(1, shown + 1):
            values = [work.value(Quantity(kind, layer, unit), row) for row in rows]
            name = f"{role} {work.names.label(layer, unit)}"
            cells.append([name, values[0].symbol, *(work.precise(value) for value in values)])
        if shown < count:
            cells.append([f"and {count - shown:,} more {role}s", *[""] * (len(rows) + 1)])
    yield Table(["", "", *(work.row_name(row) for row in rows)], cells)


def weight_tables(work: Worked, everything: bool = False) -> Iterator[Block]:
    for layer in work.shape.layers:
        if not everything and (
            layer.units > _MOST_COLUMNS or layer.stop - layer.start > _MOST_WEIGHTS
        ):
            size = f"{layer.inputs:,} × {layer.units:,}"
            yield Paragraph(f"Layer {layer.number}'s {size} weights are too many to list.")
            continue
        columns = _MOST_LONG_COLUMNS if everything else _MOST_COLUMNS
        for first in range(1, layer.units + 1, columns):
            yield _weights(work, layer.number, range(first, layer.units + 1)[:columns], everything)


def _weights(work: Worked, layer: int, units: range, precise: bool) -> Table:
    def row(name: Cell, kind: str, source: int = 0) -> list[Cell]:
        values: list[Value] = [work.value(Quantity(kind, layer, unit, source)) for unit in units]
        return [name, *(map(work.precise, values) if precise else values)]

    sources = range(1, work.shape.widths[layer - 1] + 1)
    rows = [row(f"from {work.names.neuron(layer - 1, source)}", "W", source) for source in sources]
    rows += [row("bias", "b")] if work.shape.layer(layer).bias_count else []
    header = [word(f"to {work.names.neuron(layer, unit)}") for unit in units]
    return Table([f"Layer {layer}", *header], rows)
