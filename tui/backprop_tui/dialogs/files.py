"""Asks where to write a file."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from backprop_engine.errors import InputError
from backprop_engine.text import printable
from backprop_tui.dialogs.form import Field, Form
from backprop_tui.screen.app import StepperApp


def typed_path(text: str) -> Path:
    """As a shell would take it: with ~, and in the quotes that dragging a file in adds."""
    # Path.expanduser raises for an unknown user; this leaves the path to be reported as missing.
    return Path(os.path.expanduser(text.strip("\"'")))  # noqa: PTH111


def ask_file(
    app: StepperApp, title: str, about: str, ending: str, write: Callable[[Path, bool], str]
) -> None:
    """`write(path, force)` returns what to tell the user."""

    def written(typed: dict[str, str]) -> str:
        name, force = typed["File"], typed["If it exists"] == "replace it"
        if not name or name.endswith(("/", os.sep)):
            raise InputError("Type a name for the file.")
        path = typed_path(name)
        path = path if path.suffix.lower() == ending else Path(f"{path}{ending}")
        if os.path.lexists(path) and not force:
            raise InputError(f"{path} exists. Type another name, or choose to replace it.")
        return printable(write(path, force))

    app.jobs.stop()
    words = re.findall(r"\w+", app.stepper.run.lesson.title.lower())
    fields = [
        Field("File", ("-".join(words[:4])[:60] or "lesson") + ending, about),
        Field("If it exists", "keep it", choices={"keep it": "", "replace it": ""}),
    ]
    app.ask(Form(title, fields, written), app.tell)
