"""A lesson, with the decisions that made it, saved as a file that gives the same run."""

from pathlib import Path

from backprop_engine import files
from backprop_engine.data.dataset import Dataset
from backprop_engine.data.loading import self_contained
from backprop_engine.errors import InputError
from backprop_engine.lessons.schema import Lesson
from backprop_engine.lessons.writing import to_toml


def check_lesson_path(path: Path, force: bool) -> None:
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: a lesson file's name ends in .toml. Choose such a name.")
    files.refuse_existing(path, force)


def save_lesson(lesson: Lesson, dataset: Dataset, path: Path, *, force: bool = False) -> None:
    """The file names its table. Where there is none to name, it holds the rows itself."""
    check_lesson_path(path, force)
    lesson = self_contained(lesson, dataset)
    reasons = {decision.key: decision.reason for decision in dataset.reading.decisions}
    files.write_text(path, to_toml(lesson, path.parent, reasons=reasons), force=force)
