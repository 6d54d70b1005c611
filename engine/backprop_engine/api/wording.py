"""The engine's errors name the command line's options. A caller from Python has keywords."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from backprop_engine.errors import InputError

_SPELLINGS = {
    r"--force\b": "force=True",
    r"--set ([\w.]+)=(\[\]|\w+|[.,])": r'set={"\1": "\2"}',
    r"--(target|task|hidden) (NAME|classification|[0-9]+)\b": r'\1="\2"',
    r"--(target|task|hidden|activation|lr|optimizer|student)\b": r"\1=",
}


@contextmanager
def in_python() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        message = str(error)
        for option, keyword in _SPELLINGS.items():
            message = re.sub(rf"(?<!\S){option}", keyword, message)
        if message == str(error):
            raise
        raise InputError(message) from None
