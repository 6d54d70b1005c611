"""Finds the command, loads that one alone, and turns its errors into an exit status."""

from collections.abc import Sequence
from importlib import import_module

import typer

from backprop_engine.errors import DivergedError, InputError
from backprop_tui.commands.output import note

PROGRAM = "backprop-tui"
# Each name's module in this package has a function `command`.
COMMANDS = {
    "lessons": "lessons",
    "trace": "trace",
    "explain": "explain",
    "train": "train",
    "data": "data",
    "sweep": "sweep",
    "check": "check",
    "practice": "practice",
    "worksheet": "worksheet",
    "grade": "grade",
    "export": "export",
    "predict": "predict",
    "lab": "lab",
    "keys": "keys",
    "class": "overview",
}


def run(arguments: Sequence[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        name, *arguments = arguments
        module, program = COMMANDS[name], f"{PROGRAM} {name}"
    else:
        module, program = "stepper", PROGRAM
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command(context_settings={"help_option_names": ["-h", "--help"]})(
        import_module(f"{__package__}.{module}").command
    )
    try:
        app(list(arguments), prog_name=program)
    except SystemExit as exit:
        return int(exit.code or 0)
    except (InputError, DivergedError) as error:
        note(f"{PROGRAM}: {error}")
        return 2 if isinstance(error, InputError) else 1
    return 0
