"""Opens a saved run. Every count in the file is checked before it is believed."""

import json
import math
import re
import zlib
from array import array
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from backprop_engine import files
from backprop_engine.data.dataset import Dataset
from backprop_engine.errors import InputError
from backprop_engine.lessons.checks import check_lesson
from backprop_engine.maths.optimizers import OPTIMIZERS
from backprop_engine.storage.checks import check_dataset, require
from backprop_engine.storage.layout import (
    CHECKSUM_BYTES,
    FORMAT,
    MAX_RUN_BYTES,
    SIGNATURE,
    Progress,
    SavedBranch,
    SavedState,
    Subject,
)
from backprop_engine.training.edits import SetOptimizer, check_edit
from backprop_engine.training.history import MOST_POINTS, EpochScores, StepLosses
from backprop_engine.training.run import Run
from backprop_engine.training.setup import Setup, shape_of
from backprop_engine.training.timeline import Timeline
from backprop_engine.training.trainer import State

Record = TypeVar("Record", bound=msgspec.Struct)


class _Reader:
    def __init__(self, content: bytes, start: int) -> None:
        self._content, self._place, self._end = content, start, len(content) - CHECKSUM_BYTES
        checksum = zlib.crc32(memoryview(content)[: self._end])
        require(checksum == int.from_bytes(content[self._end :], "little"), "its checksum")

    def record(self, kind: type[Record]) -> Record:
        start, self._place = self._place, self._content.index(b"\n", self._place) + 1
        return msgspec.convert(json.loads(self._content[start : self._place]), kind)

    def array(self, dtype: str, *shape: int) -> NDArray[Any]:
        stored, count, start = np.dtype(dtype).newbyteorder("<"), math.prod(shape), self._place
        self._place += count * stored.itemsize
        require(start <= self._place <= self._end, "its length")
        return np.frombuffer(self._content, stored, count, start).astype(dtype).reshape(shape)

    def finish(self) -> None:
        require(self._place == self._end, "its length")


def load_run(path: Path) -> Run:
    """The run as it was saved, with other features' data in `run.extras`."""
    content = files.read_bytes(path, MAX_RUN_BYTES)
    found = re.match(SIGNATURE + rb"([0-9]{1,9})\r?\n", content)
    if not found:
        raise InputError(
            f"{path} is not a saved run, or its start is damaged. "
            "Open a file that `train --save` or the stepper wrote."
        )
    if int(found[1]) > FORMAT:
        raise InputError(
            f"{path} is a newer run of format {int(found[1])}, and this version reads format "
            f"{FORMAT}. Upgrade backprop-tui."
        )
    try:
        return _run(_Reader(content, found.end()))
    except (ValueError, OverflowError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(
            f"{path} is damaged ({str(error).rstrip('.'):.200}). "
            "Use another copy of it, or start again from its lesson."
        ) from error


def _run(reader: _Reader) -> Run:
    subject, progress = reader.record(Subject), reader.record(Progress)
    lesson, dataset = subject.lesson, _dataset(reader, subject)
    check_lesson(lesson)
    run = Run(
        lesson, dataset, reader.array(lesson.dtype, shape_of(lesson, dataset.x.shape[1]).size)
    )
    scores = tuple(run.timeline.history.columns)
    run.branches = [_branch(reader, saved, run.setup, scores) for saved in progress.branches]
    reader.finish()
    for number, saved in enumerate(progress.branches):
        if saved.origin is not None:
            require(saved.origin < number, "a branch's origin")
            run.branches[number].origin = run.branches[saved.origin]
    require(progress.branch < len(run.branches), "the present branch")
    run.timeline, run.position = run.branches[progress.branch], progress.position
    require(run.timeline.checkpoints.nearest(run.position).step == run.position, "the position")
    run.extras = progress.extras
    return run


def _dataset(reader: _Reader, subject: Subject) -> Dataset:
    encoding, rows = subject.encoding, subject.rows
    dataset = Dataset(
        x=reader.array("float64", rows, len(encoding.inputs)),
        y=reader.array("float64", rows, len(encoding.targets)),
        raw=reader.array("float64", rows, len(encoding.input_fields + encoding.target_fields)),
        train=reader.array("int64", rows - subject.test_rows).astype(np.intp),
        test=reader.array("int64", subject.test_rows).astype(np.intp),
        encoding=encoding,
        reading=subject.reading,
    )
    check_dataset(dataset)
    return dataset


def _branch(reader: _Reader, saved: SavedBranch, setup: Setup, scores: tuple[str, ...]) -> Timeline:
    for edit in saved.edits:
        check_edit(edit, setup)
    branch = Timeline(setup, saved.edits)
    points = -(-saved.steps // saved.stride)
    require(points <= MOST_POINTS and saved.scores == scores, "a branch's history")
    branch.step_losses = StepLosses(reader.array("float64", points), saved.steps, saved.stride)
    epochs = setup.schedule.epoch_of(branch.reached)
    branch.epoch_scores = EpochScores(
        {name: array("d", reader.array("float64", epochs).tobytes()) for name in scores}
    )
    require(not saved.divergence or saved.divergence.step == branch.reached, "a divergence")
    branch.divergence = saved.divergence
    branch.checkpoints.spacing = saved.spacing
    for state in saved.states:
        require(state.step <= branch.reached, "a state's step")
        branch.checkpoints.pin(_state(reader, state, branch))
    return branch


def _state(reader: _Reader, saved: SavedState, branch: Timeline) -> State:
    lesson, size = branch.setup.lesson, branch.setup.shape.size
    optimizer = lesson.training.optimizer
    for edit in branch.edits:
        if isinstance(edit, SetOptimizer) and edit.step < saved.step:
            optimizer = edit.name
    return State(
        step=saved.step,
        parameters=reader.array(lesson.dtype, size),
        memory=reader.array(lesson.dtype, len(OPTIMIZERS[optimizer].remembers), size),
        optimizer_steps=saved.optimizer_steps,
        gradients=reader.array(lesson.dtype, size if lesson.training.mistakes else 0),
    )
