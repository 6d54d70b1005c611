"""How a piece of work was begun, so that the same command with --resume finds it."""

from pathlib import Path

import msgspec
from msgspec.structs import asdict

from backprop_engine.sources import Source

KEY = "work"


class Label(msgspec.Struct, frozen=True):
    source: str = ""
    settings: str = ""


def label_of(source: Source) -> Label:
    name = source.name or ""
    path, given = Path(name), {**asdict(source.settings), "student": source.student}
    words = [f"--set {setting}" for setting in given.pop("set")]
    words += [f"--{key.replace('_', '-')} {value}" for key, value in given.items() if value]
    return Label(str(path.absolute()) if path.suffix else name.lower(), " ".join(words))


def label_from(saved: object) -> Label:
    try:
        return msgspec.convert(saved, Label)
    except msgspec.ValidationError:
        return Label()
