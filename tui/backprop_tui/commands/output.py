"""Results go to standard output; progress and notes go to standard error."""

import sys
from collections.abc import Iterable

import msgspec

from backprop_engine.text import printable


def show(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{printable(line)}\n" for line in lines)


def show_json(document: object) -> None:
    """One strict document at full precision. A number that is not finite becomes null."""
    encoded = msgspec.json.encode(document, enc_hook=lambda array: array.tolist())
    sys.stdout.buffer.write(encoded + b"\n")


def note(message: str) -> None:
    for line in message.splitlines():
        print(printable(line), file=sys.stderr)
