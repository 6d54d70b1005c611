"""What is said of saved work at the start and at the end. A lab's own folder needs neither."""

import os
from contextlib import suppress

from backprop_tui.commands.output import note
from backprop_tui.saving.autosave import Autosave
from backprop_tui.saving.folder import saved_files, usual_folder
from backprop_tui.terminal.abilities import is_stalled


def work_to_resume(autosave: Autosave) -> bool:
    return autosave.folder == usual_folder() and bool(saved_files(autosave.folder))


def say_farewell(autosave: Autosave) -> None:
    # The terminal may have gone.
    with suppress(OSError):
        if is_stalled():
            return
        if autosave.problem:
            note(f"{autosave.problem} Earlier saves are unharmed.")
        elif autosave.has_saved and autosave.folder == usual_folder() and os.isatty(0):
            note("Your work is saved. `backprop-tui --resume` goes on from there.")
