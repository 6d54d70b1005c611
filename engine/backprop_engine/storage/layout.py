"""What a .run file holds, and in which order. docs/saved-runs.md describes it.

    backprop-tui run 1      the format's number
    {…}                     a `Subject`, as one line of JSON
    {…}                     a `Progress`, likewise
    arrays                  little-endian and end to end: the data, the start, then each branch
    CRC-32                  of everything before it

Nothing is compressed, so no file can ask for much more memory than its own size.
"""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from backprop_engine.data.dataset import Reading
from backprop_engine.data.encoding import Encoding
from backprop_engine.errors import InputError
from backprop_engine.lessons.schema import Lesson
from backprop_engine.limits import MAX_ROWS
from backprop_engine.training.edits import Edit
from backprop_engine.training.run import MOST_BRANCHES
from backprop_engine.training.timeline import Divergence

SIGNATURE = b"backprop-tui run "
FORMAT = 1
CHECKSUM_BYTES = 4
MAX_RUN_BYTES = 4_000_000_000

Count = Annotated[int, Meta(ge=0, le=2**53)]
Positive = Annotated[int, Meta(ge=1, le=2**53)]


def check_run_name(path: Path) -> None:
    """A source is known by its ending, so under any other the run could not be opened."""
    if path.suffix.lower() != ".run":
        raise InputError(f"A saved run's name ends in .run. Use {path}.run.")


class Subject(Struct, frozen=True):
    """What never changes in a run. Its arrays: x, y, raw, training rows, test rows, start."""

    lesson: Lesson
    encoding: Encoding
    reading: Reading
    rows: Annotated[int, Meta(ge=1, le=MAX_ROWS)]
    test_rows: Count


class SavedState(Struct, frozen=True):
    """Its arrays: parameters, the optimizer's memory, and gradients where mistakes need them."""

    step: Positive
    optimizer_steps: Count


class SavedBranch(Struct, frozen=True):
    """Its arrays: the steps' losses, each score's column, then those of each state."""

    edits: tuple[Edit, ...]
    origin: Count | None
    steps: Count
    stride: Positive
    scores: tuple[str, ...]
    divergence: Divergence | None
    spacing: Positive
    states: Annotated[tuple[SavedState, ...], Meta(max_length=256)]


class Progress(Struct, frozen=True):
    branches: Annotated[tuple[SavedBranch, ...], Meta(min_length=1, max_length=MOST_BRANCHES)]
    branch: Count
    position: Positive
    extras: dict[str, Any]
