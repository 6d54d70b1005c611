"""The saved work in a folder, as a list to choose from."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from backprop_engine.errors import InputError
from backprop_engine.sources import Source
from backprop_tui.saving.folder import saved_files
from backprop_tui.saving.label import KEY, Label, label_from, label_of


class SavedWork(NamedTuple):
    path: Path
    time: float
    title: str
    # None if the file is damaged. It is still listed, and opening it says what is wrong.
    step: int | None = None
    branches: int = 1
    label: Label = Label()
    # The keys of `run.extras`, such as "practice".
    extras: tuple[str, ...] = ()

    def __str__(self) -> str:
        facts = [f"step {self.step:,}" if self.step else "damaged"]
        facts += [f"{self.branches} branches"] * (self.branches > 1)
        facts += ["practice"] * ("practice" in self.extras)
        name = Path(self.label.source).name or self.title
        when = time.strftime("%d %b %H:%M", time.localtime(self.time))
        return f"{when}  {name:.32}  {', '.join(facts)}"

    @property
    def about(self) -> str:
        return "\n".join(filter(None, (self.title, self.label.settings, str(self.path))))


def saved_work(folder: Path) -> list[SavedWork]:
    """The latest first."""
    found = []
    for path in saved_files(folder):
        with suppress(OSError):
            found.append(_glance(path))
    return sorted(found, key=lambda work: work.time, reverse=True)


def _glance(path: Path) -> SavedWork:
    """Reads the lines at the head of the file, and none of its arrays."""
    work = SavedWork(path, path.stat().st_mtime, path.name)
    with path.open("rb") as file, suppress(ValueError, LookupError, TypeError, AttributeError):
        file.readline()
        lesson, progress = json.loads(file.readline())["lesson"], json.loads(file.readline())
        return work._replace(
            title=str(lesson.get("title") or "Untitled"),
            step=int(progress["position"]),
            branches=len(progress["branches"]),
            label=label_from(progress["extras"].get(KEY)),
            extras=tuple(progress["extras"]),
        )
    return work


def begun_on(source: Source, works: Sequence[SavedWork]) -> list[SavedWork]:
    """With no settings given, work under any settings counts."""
    wanted, title = label_of(source), None
    # A lesson that was opened from within the app is known only by its title.
    if not wanted.settings and any(not work.label.source for work in works):
        with suppress(InputError):
            title = source.open().lesson.title
    return [
        work
        for work in works
        if (work.label.source == wanted.source and wanted.settings in ("", work.label.settings))
        or (not work.label.source and work.title == title)
    ]
