"""Saving the run under a name."""

import os
import re
from pathlib import Path

from backprop_engine.errors import InputError
from backprop_engine.storage.saving import save_run
from backprop_engine.text import printable
from backprop_tui.dialogs.form import Field, Form
from backprop_tui.screen.app import StepperApp


def ask(app: StepperApp) -> None:
    app.jobs.stop()
    run = app.stepper.run
    name = "-".join(re.findall(r"\w+", run.lesson.title.lower())[:4])[:60] or "lesson"
    about = "It holds the lesson, the data, every branch and this place."
    fields = [
        Field("File", f"{name}.run", about),
        Field("If it exists", "keep it", choices={"keep it": "", "replace it": ""}),
    ]

    def save(typed: dict[str, str]) -> Path:
        name, force = typed["File"], typed["If it exists"] == "replace it"
        if not name or name.endswith(("/", os.sep)):
            raise InputError("Type a name for the file.")
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for an unknown user)
        path = path if path.suffix.lower() == ".run" else Path(f"{path}.run")
        if os.path.lexists(path) and not force:
            raise InputError(f"{path} exists. Type another name, or choose to replace it.")
        save_run(run, path, force=force)
        return path

    def tell(path: Path) -> None:
        app.tell(
            printable(
                f"Saved. backprop-tui {path} goes on from here; export and predict take it too."
            )
        )

    app.ask(Form("Save the run", fields, save), tell)
