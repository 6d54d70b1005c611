"""Marks a folder of answer files against the lessons that `worksheet` stored."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct, field
from msgspec.structs import asdict, replace

from backprop_engine import files
from backprop_engine.classroom.folders import filling
from backprop_engine.classroom.spreadsheets import to_csv
from backprop_engine.classroom.submissions import files_by_name, read_submission
from backprop_engine.coach.asking import asked
from backprop_engine.coach.diagnosis import diagnose
from backprop_engine.coach.feedback import answer_lines
from backprop_engine.data.dataset import Dataset
from backprop_engine.data.loading import build_dataset, read_lesson
from backprop_engine.errors import InputError
from backprop_engine.explain.names import Names
from backprop_engine.lessons.schema import Lesson, PracticeSpec
from backprop_engine.network.sequence import Calculations
from backprop_engine.text import printable
from backprop_engine.training.run import Run

COLUMNS = ("id", "score", "out_of", "first_wrong", "mistakes", "status")
Status = Literal["ok", "partly read", "blank", "unreadable", "missing"]
# The search for mistakes takes the time, so a large class is shared out in piles of students.
_PILE, _MOST_WORKERS = 25, 8


class Mark(Struct, frozen=True):
    id: str
    status: Status
    out_of: int
    score: int = 0
    first_wrong: str | None = None
    mistakes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    feedback: list[str] = field(default_factory=list)


class Grades(NamedTuple):
    marks: list[Mark]
    # Files that belong to no student.
    extra: list[str]


def grade(
    keys: Path, answers: Path, on_progress: Callable[[int], None] = lambda done: None
) -> Grades:
    lessons, handed_in = stored_lessons(keys), files_by_name(answers)
    if keys.samefile(answers):
        raise InputError(f"{answers} holds the keys. Name the folder of the students' answers.")
    jobs = [(each, path, handed_in.pop(f"{each}.txt", [])) for each, path in lessons.items()]
    piles = [jobs[first : first + _PILE] for first in range(0, len(jobs), _PILE)]
    workers = min(os.cpu_count() or 1, len(piles) // 2, _MOST_WORKERS)
    marks: list[Mark] = []
    with ProcessPoolExecutor(workers) if workers > 1 else nullcontext() as pool:
        for marked in (pool.map if pool else map)(_mark_pile, piles):
            marks += marked
            on_progress(len(marks))
    return Grades(marks, [printable(path.name) for paths in handed_in.values() for path in paths])


def stored_lessons(keys: Path) -> dict[str, Path]:
    found = files_by_name(keys).items()
    lessons = {name[:-5]: paths[0] for name, paths in found if name.endswith(".toml")}
    if not lessons:
        raise InputError(f"{keys} has no lessons in it. Name the --keys folder of `worksheet`.")
    return dict(sorted(lessons.items()))


def _mark_pile(jobs: list[tuple[str, Path, list[Path]]]) -> list[Mark]:
    datasets: dict[Lesson, Dataset] = {}
    marks = []
    for student, key, paths in jobs:
        lesson = read_lesson(key)
        if (common := _without_own_numbers(lesson)) not in datasets:
            datasets[common] = build_dataset(lesson)
        marks.append(_mark(student, Run(lesson, datasets[common]), paths))
    return marks


def _without_own_numbers(lesson: Lesson) -> Lesson:
    layers = tuple(replace(layer, weights=None, biases=0.0) for layer in lesson.layers)
    return replace(lesson, layers=layers, practice=PracticeSpec())


def _mark(student: str, run: Run, paths: list[Path]) -> Mark:
    questions = asked(run)
    if not paths:
        return Mark(student, "missing", len(questions), feedback=[f"There was no {student}.txt."])
    answers, problems = read_submission(paths, run.shape)
    if not answers:
        status: Status = "unreadable" if problems else "blank"
        feedback = [f"{student}.txt has no answer that can be marked."]
        return Mark(student, status, len(questions), problems=problems, feedback=feedback)
    report = diagnose(run, run.lesson.practice.step, answers)
    # Every unit's name for a shared bias means the one value.
    place = Calculations(run.shape).position
    marked = {
        place(each.answer.quantity): each.mark
        for each in report.marks
        if not each.answer.quantity.is_parameter
    }
    blanks = ", ".join(str(each) for each in questions if place(each) not in marked)
    return Mark(
        student,
        "partly read" if problems else "ok",
        len(questions),
        sum(marked.get(place(each), "wrong") != "wrong" for each in questions),
        str(report.first_wrong) if report.first_wrong else None,
        report.mistakes,
        problems,
        [*answer_lines(report, Names.of(run)), *(["", f"Left blank: {blanks}"] if blanks else [])],
    )


def write_grades(marks: list[Mark], out: Path, feedback: Path, *, force: bool = False) -> None:
    with filling(feedback, force=force, private=True) as draft:
        for mark in marks:
            top = f"{mark.id}: {mark.score} of {mark.out_of}"
            lines = [top, "", *mark.problems, *[""] * bool(mark.problems), *mark.feedback]
            draft.add(f"{mark.id}.txt", "".join(f"{printable(line)}\n" for line in lines))
        files.write_text(out, to_csv(COLUMNS, map(asdict, marks)), force=force, private=True)
