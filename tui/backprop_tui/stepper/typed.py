"""Reads what a student types to go somewhere, or to find something."""

import re

from backprop_engine.errors import InputError
from backprop_engine.explain.names import Names
from backprop_engine.network.naming import parse_quantity
from backprop_engine.network.quantity import Quantity
from backprop_engine.training.run import Run

_PLACE = re.compile(r"(s|step|u|update|e|epoch)?([0-9]{1,12})")
_NEURON = re.compile(r"(?:(net|out|b|δ)_?)?(?:h(?:([0-9]{1,3})\.)?|(o))([0-9]{1,9})")
_NG = re.compile(r"(d?[wbza])\[([0-9]+)\]\(([0-9]+)(?:,([0-9]+))?\)")


def step_typed(text: str, run: Run) -> int:
    """From "250", "step 250", "e3", "epoch 3" or "end"."""
    typed = re.sub(r"[\s,_]", "", text.lower())
    if typed == "end":
        return run.end
    found = _PLACE.fullmatch(typed)
    if not found or not int(found[2]):
        raise InputError("Type a step such as 250, an epoch such as e3, or end. They count from 1.")
    is_epoch = (found[1] or "").startswith("e")
    return run.schedule.first_step(int(found[2])) if is_epoch else int(found[2])


def quantity_typed(text: str, names: Names) -> Quantity:
    """A quantity's fixed name, or the symbol that the screen shows for it."""
    typed, shape = "".join(text.lower().split()), names.shape
    # In ASCII the screen writes θ1 as t1, and δ1[2] as d1[2].
    if found := re.fullmatch(r"t([0-9]+)|d([0-9]+\[.*|_.*)", typed):
        text = typed = f"theta{found[1]}" if found[1] else f"δ{found[2]}"
    if found := _NEURON.fullmatch(typed):
        kind = {"net": "z", "b": "b", "δ": "dz"}.get(found[1], "a")
        text = f"{kind}{shape.depth if found[3] else found[2] or 1}[{found[4]}]"
    elif found := _NG.fullmatch(typed):
        text = f"{found[1]}{found[2]}[{','.join(filter(None, (found[4], found[3])))}]"
    elif found := re.fullmatch(r"w([0-9]{1,9})", typed):
        # Mazur counts a layer's weights unit by unit, where theta counts them input by input.
        weight = parse_quantity(f"theta{found[1]}", shape)
        layer = shape.layer(weight.layer)
        unit, source = divmod(shape.index(weight) - layer.start, layer.inputs)
        return weight._replace(unit=unit + 1, source=source + 1)
    return parse_quantity(text.replace("δ", "dz"), shape)
