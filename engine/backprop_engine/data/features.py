"""Extra inputs made from numeric columns. They come from a fixed list of forms, never from code."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from backprop_engine.arrays import Array
from backprop_engine.errors import InputError, suggestion


class Feature(Struct, frozen=True):
    name: str
    form: Literal["product", "sin", "cos"]
    # Positions among the input columns. A power is a product of one column with itself.
    columns: tuple[int, ...]

    def values(self, raw: Array) -> Array:
        product: Array = raw[:, self.columns].prod(axis=1)
        if self.form == "product":
            return product
        return np.sin(product) if self.form == "sin" else np.cos(product)


def parse_feature(text: str, numeric: dict[str, int]) -> Feature:
    """`numeric` gives the position of each numeric input column."""
    form: Literal["product", "sin", "cos"] = "product"
    names: Sequence[str]
    if found := re.fullmatch(r"(sin|cos) ?\((.+)\)", text.strip()):
        form, names = "sin" if found[1] == "sin" else "cos", [found[2]]
    elif found := re.fullmatch(r"(.+)(?:\^|\*\*) ?([2-9])", text.strip()):
        names = [found[1]] * int(found[2])
    elif len(names := text.split("*")) != 2:
        raise InputError(
            f"data.features: {text!r:.60} is not a known form. "
            'Write "x1^2" (up to ^9), "x1*x2", "sin(x1)" or "cos(x1)", with your columns\' names.'
        )
    for name in map(str.strip, names):
        if name not in numeric:
            remedy = suggestion(name, numeric) if numeric else "There is none: remove the feature."
            raise InputError(f"data.features: {name!r:.60} is not a numeric input. {remedy}")
    return Feature(text, form, tuple(numeric[name.strip()] for name in names))
