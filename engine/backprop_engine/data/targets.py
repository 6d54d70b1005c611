"""What the output layer should give: the targets as they stand, or one column's classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backprop_engine.data.columns import Column
from backprop_engine.data.table import Table, cell_text
from backprop_engine.errors import InputError
from backprop_engine.lessons.schema import DataSpec, Lesson, Task
from backprop_engine.maths.losses import LOSSES


class TargetNeeded(InputError):
    """The target is never guessed. A screen can offer `columns` to choose from."""

    def __init__(self, place: str, columns: Sequence[str], examples: Sequence[str]) -> None:
        super().__init__(place, columns, examples)
        self.columns = tuple(columns)
        # Each column's first few values.
        self.examples = tuple(examples)

    def __str__(self) -> str:
        listed = ", ".join(self.columns[:100]) + (", …" if len(self.columns) > 100 else "")
        return (
            f"Which column of {self.args[0]} should the network predict? Name it with "
            f"--target NAME (in a lesson file, data.target). The columns are: {listed}."
        )


class Targets(NamedTuple):
    task: Task
    columns: list[Column]
    names: tuple[str, ...]
    classes: tuple[str, ...] = ()
    levels: tuple[float, ...] = ()


def target_names(data: DataSpec, table: Table) -> tuple[str, ...]:
    if data.generator and not data.targets:
        return table.names[-1:]
    if not any(data.targets):
        raise TargetNeeded(table.place, table.names, table.examples())
    return table.find("data.target", data.targets)


def plan_targets(lesson: Lesson, columns: list[Column]) -> Targets:
    """`columns` hold only the rows that are used."""
    units, key = lesson.layers[-1].units, f"layers.{len(lesson.layers)}.units"
    loss, task = lesson.training.loss, lesson.data.task
    is_entropy = LOSSES[loss].needs is not None
    numeric = all(column.labels is None for column in columns)
    in_range = not is_entropy or all(c.levels[0] >= 0 and c.levels[-1] <= 1 for c in columns)
    if numeric and in_range and len(columns) == units:
        return _as_they_stand(columns, task or ("classification" if is_entropy else "regression"))
    if len(columns) == 1 and task != "regression":
        return _class_labels(columns[0].as_category(), units, key)
    if not numeric:
        word = next(column.name for column in columns if column.labels is not None)
        raise InputError(
            f"data.target: {word!r} holds classes, so it must be the only target, "
            'with data.task = "classification".'
        )
    if len(columns) != units:
        raise InputError(
            f"{key} is {units}, but data.target names {len(columns)}. "
            f"Set {key} = {len(columns)}: one output unit for each target."
        )
    raise InputError(f"data.target: {loss} needs targets from 0 to 1. Use the loss mse.")


def _as_they_stand(columns: list[Column], task: Task) -> Targets:
    names = tuple(column.name for column in columns)
    if task == "regression":
        return Targets(task, columns, names)
    if len(columns) > 1:
        return Targets(task, columns, names, classes=names)
    levels = columns[0].levels
    if levels[0] >= 0 and levels[-1] <= 1:
        levels = np.array([0.0, 1.0])
    values = tuple(levels.tolist())
    return Targets(task, columns, names, tuple(map(cell_text, values)), values)


def _class_labels(column: Column, units: int, key: str) -> Targets:
    classes = column.labels or ()
    names = tuple(f"{column.name}={label}" for label in classes)
    if len(classes) == 2 and units == 1:
        return Targets("classification", [column], names[1:], classes, (0.0, 1.0))
    if len(classes) < 2:
        raise InputError(
            f"data.target: {column.name!r} has only the class {classes[0]!r:.40}. Add rows of the "
            "other classes, or give one column of target numbers for each output unit."
        )
    if len(classes) != units:
        listed = ", ".join(classes[:6]) + (", …" if len(classes) > 6 else "")
        raise InputError(
            f"{key} is {units}, but the target {column.name!r} is read as {len(classes):,} "
            f"classes ({listed:.200}). Set {key} = {len(classes)} for classes"
            + (", or 1 with the loss mse to predict a number." if len(classes) > 2 else ".")
        )
    return Targets("classification", [column], names, classes)
