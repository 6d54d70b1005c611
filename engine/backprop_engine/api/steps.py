"""One step, as a user of the library sees it."""

import re
import sys

from backprop_engine.api.results import Document, Explanation
from backprop_engine.arrays import Array, Indices
from backprop_engine.errors import InputError
from backprop_engine.explain.names import Names
from backprop_engine.explain.paths import MOST_PATHS, largest_paths
from backprop_engine.explain.worked import Worked
from backprop_engine.network import step as records
from backprop_engine.network.naming import parse_parameter, parse_quantity
from backprop_engine.render.blocks import Block, Paragraph
from backprop_engine.render.documents import chain_document
from backprop_engine.render.explanation import explanation
from backprop_engine.render.solution import solution
from backprop_engine.text import number
from backprop_engine.training.run import Run

_WHOLE_ARRAY = re.compile(r"((?:d|new_)?[Wb]|d?[za])([0-9]{1,9})")


def _in_python(block: Block) -> Block:
    if isinstance(block, Paragraph):
        return Paragraph(block.text.replace("; --all shows", "; trace(everything=True) shows"))
    return block


class Step:
    """Every number of one update. They are copied out only when one is asked for."""

    __slots__ = ("_kept", "_run", "_timeline", "number")

    def __init__(self, run: Run, number: int) -> None:
        self.number = number
        self._run, self._timeline = run, run.timeline
        self._kept: records.Step | None = None

    @property
    def _record(self) -> records.Step:
        self._kept = self._kept or self._timeline.step_at(self.number)
        return self._kept

    @property
    def epoch(self) -> int:
        return self._run.schedule.epoch_of(self.number)

    @property
    def rows(self) -> Indices:
        """The batch's rows in the data, counted from 1."""
        return self._run.schedule.rows(self.number) + 1

    @property
    def loss(self) -> float:
        """The batch's loss, without the penalty."""
        known = self._timeline.step_losses
        if known.stride == 1 and self.number <= known.count:
            return known.sums.item(self.number - 1)
        return self._record.loss

    @property
    def penalty(self) -> float:
        return self._record.penalty

    @property
    def x(self) -> Array:
        return self._record.x

    @property
    def y(self) -> Array:
        return self._record.y

    def array(self, name: str) -> Array:
        """A whole layer's numbers, such as "z1", "da2", "W1", "db2" or "new_W1"."""
        found, depth = _WHOLE_ARRAY.fullmatch(name), self._run.shape.depth
        if not found or not 1 <= int(found[2]) <= depth:
            raise InputError(
                f"{name!r:.40} is not an array of this step. Use z, a, da, dz, W, b, dW, db, new_W "
                f"or new_b, followed by a layer from 1 to {depth}."
            )
        if found[1].endswith("b"):
            parse_parameter(f"b{found[2]}[1]", self._run.shape)
        return self._record.array(found[1], int(found[2]))

    def value(self, name: str, row: int = 1) -> float:
        """One number, such as "loss", "a1[2]" or "dW1[3,2]". `row` counts within the batch."""
        return self._record.value(parse_quantity(name, self._run.shape), self._row(row))

    def explain(
        self, parameter: str, *, paths: int = 5, row: int = 1, notation: str | None = None
    ) -> Explanation:
        """The chain rule of a weight or a bias, such as "W1[2,1]", with its largest paths."""
        if not 0 <= paths <= MOST_PATHS:
            raise InputError(f"paths is {paths}. Ask for 0 to {MOST_PATHS:,}.")
        quantity = parse_parameter(parameter, self._run.shape)
        work = Worked(self._record, Names.of(self._run, notation), most_terms=12)
        largest = largest_paths(work, quantity, paths)
        blocks = explanation(work, quantity, largest, self._row(row))
        return Explanation(blocks, chain_document(work, quantity, largest))

    def trace(self, *, everything: bool = False, notation: str | None = None) -> Document:
        """The worked solution, from the forward pass to the new weights."""
        most_terms = sys.maxsize if everything else 16
        work = Worked(self._record, Names.of(self._run, notation), most_terms)
        return Document(map(_in_python, solution(work, self._run.lesson.title, everything)))

    def _row(self, row: int) -> int:
        if not 1 <= row <= (size := self._run.schedule.size_of(self.number)):
            raise InputError(f"This step has no row {row}. Use 1 to {size:,}.")
        return row - 1

    def __repr__(self) -> str:
        rows = self.rows
        which = f"row {rows[0]:,}" if len(rows) == 1 else f"{len(rows):,} rows"
        return f"<Step {self.number:,}: epoch {self.epoch:,}, {which}, loss {number(self.loss)}>"

    def _repr_markdown_(self) -> str:
        return self.trace().text("markdown")
