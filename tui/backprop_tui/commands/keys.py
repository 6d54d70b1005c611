"""`backprop-tui keys`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from backprop_engine.classroom.lab import checked_run, lesson_files
from backprop_engine.classroom.roster import read_roster
from backprop_engine.classroom.sshkeys import authorized_lines
from backprop_engine.errors import InputError
from backprop_tui.commands.options import Json
from backprop_tui.commands.output import note, show_exactly, show_json

# With -E and -P, neither a PYTHON* variable nor the current folder chooses the code that runs.
_PROGRAM = (sys.executable, "-E", "-P", "-m", "backprop_tui")


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="The lab's folder of lessons.")],
    roster: Annotated[Path, Option(metavar="FILE", help="A table with the columns id and key.")],
    json: Json = False,
) -> None:
    """Print the authorized_keys lines that send each student's SSH key into the lab."""
    # The instructor should hear of a faulty lesson before the students do.
    for path in lesson_files(folder).values():
        checked_run(path)
    students = read_roster(roster)
    lab = (*_PROGRAM, "lab", str(folder.resolve()), "--student")
    lines = authorized_lines(students, lambda student: (*lab, student))
    if not lines:
        raise InputError(f"{roster} has no keys. Add a column `key` with each public SSH key.")
    if without := [student.id for student in students if student.id not in lines]:
        note(f"No key, and so no line, for: {', '.join(without)}")
    if json:
        show_json({"lines": lines, "without_key": without})
    else:
        show_exactly(f"{line}\n" for line in lines.values())
