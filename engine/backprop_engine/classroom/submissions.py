"""A folder of answer files as students hand them in: misnamed, doubled, or with a bad line."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from backprop_engine.coach.answers import Answer, NoAnswers, parse_answers
from backprop_engine.errors import InputError
from backprop_engine.files import read_text
from backprop_engine.network.quantity import Quantity
from backprop_engine.network.shape import Shape

MOST_BYTES = 200_000
_MOST_PROBLEMS = 20


class Submission(NamedTuple):
    answers: list[Answer]
    # What could not be read, in words.
    problems: list[str]


def files_by_name(folder: Path) -> dict[str, list[Path]]:
    """By name in lower case. Hidden files are the system's, and are left out."""
    found = defaultdict(list)
    try:
        for path in sorted(folder.iterdir()):
            if not path.name.startswith("."):
                found[path.name.lower()].append(path)
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}. Name a folder.") from error
    return dict(found)


def read_submission(paths: list[Path], shape: Shape) -> Submission:
    """A line that cannot be read costs that answer, and not the others."""
    path = paths[0]
    if len(paths) > 1:
        return Submission([], [f"There are both {path.name} and {paths[1].name}. Keep one."])
    # A link could point at the key, and reading a pipe would wait for ever.
    if path.is_symlink() or not path.is_file():
        return Submission([], [f"{path.name} is not a plain file. Hand in the file itself."])
    try:
        text = read_text(path, MOST_BYTES)
    except InputError as error:
        return Submission([], [str(error)])
    try:
        return Submission(parse_answers(text, shape), [])
    except NoAnswers:
        is_binary = "\0" in text
        return Submission([], [f"{path.name} is not text. Save it as plain text."] * is_binary)
    except InputError:
        return _line_by_line(text, shape, path.name)


def _line_by_line(text: str, shape: Shape, name: str) -> Submission:
    found: dict[Quantity, list[Answer]] = defaultdict(list)
    problems = []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            answer = parse_answers(line, shape, "")[0]
            found[answer.quantity].append(answer)
        except NoAnswers:
            if line.partition("#")[0].strip(" \t;,") and "=" not in line:
                problems.append(f"{name}, line {number} is not name = value, and was left out.")
        except InputError as error:
            problems.append(f"{name}, line {number}: {str(error).partition(': ')[2]}")
    answers = []
    for quantity, (first, *others) in found.items():
        if all(other.value == first.value for other in others):
            answers.append(first)
        else:
            problems.append(f"{name} has several values for {quantity}, so none of them counts.")
    return Submission(answers, problems[:_MOST_PROBLEMS])
