"""One run of a sweep. It may be sent to another process, and takes all it needs along."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from backprop_engine.arrays import Array, Indices
from backprop_engine.data.dataset import Dataset
from backprop_engine.data.splitting import split
from backprop_engine.debugging.work import Work, finish
from backprop_engine.lessons.schema import Lesson
from backprop_engine.training.run import Run

FEWEST_ROWS_TO_HOLD_OUT = 30
HELD_OUT_FRACTION = 0.2
_CURVE_POINTS = 200


class Trial(NamedTuple):
    row: int
    lesson: Lesson
    dataset: Dataset


class Outcome(NamedTuple):
    """`scores` are after the last epoch; `validation_` ones are on the held-out rows."""

    row: int
    seed: int
    scores: dict[str, float]
    epochs: Indices
    curves: dict[str, Array]
    diverged: str | None


def without_test_rows(dataset: Dataset, seed: int) -> Dataset:
    """The training rows alone, of which some stand in as test rows where there are enough."""
    rows = dataset.train
    has_enough = len(dataset.x) >= FEWEST_ROWS_TO_HOLD_OUT and len(rows) > 1
    x, y, encoding = dataset.x[rows], dataset.y[rows], dataset.encoding
    strata = encoding.class_indices(y) if encoding.task == "classification" else None
    train, held_out = split(len(rows), HELD_OUT_FRACTION if has_enough else 0, seed, strata)
    return replace(dataset, x=x, y=y, raw=dataset.raw[rows], train=train, test=held_out)


def attempt(trial: Trial) -> Work[Outcome]:
    run = Run(trial.lesson, trial.dataset)
    yield from run.timeline.travel(run.schedule.first_step(trial.lesson.training.epochs + 1))
    divergence, history = run.train(), run.timeline.history
    epochs = np.linspace(0, len(history) - 1, min(len(history), _CURVE_POINTS + 1)).round()
    names = {name.replace("test_", "validation_"): name for name in history.columns}
    kept = epochs.astype(np.intp)
    curves = {shown: history.column(name)[kept] for shown, name in names.items()}
    scores = {name: math.nan if divergence else float(curve[-1]) for name, curve in curves.items()}
    diverged = f"{divergence.quantity} at step {divergence.step:,}" if divergence else None
    return Outcome(trial.row, trial.lesson.seed, scores, kept, curves, diverged)


def complete(trial: Trial) -> Outcome:
    return finish(attempt(trial))
