"""`PYTHONPATH=tests python -m benchmarks [SUBJECT...]` prints one Markdown table."""

import compileall
import os
import pkgutil
import platform
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.measuring import HEADER, ONE_THREAD


def main(names):
    # Before any subject loads NumPy. The programs that subjects start inherit it.
    os.environ.update(ONE_THREAD)
    folder = Path(__file__).parent
    # An install compiles the source. A checkout under PYTHONDONTWRITEBYTECODE never would.
    for package in ("engine", "tui"):
        compileall.compile_dir(folder.parents[1] / package, quiet=1)
    subjects = [
        module.name
        for module in pkgutil.iter_modules([str(folder)])
        if not module.ispkg and "\ndef rows(" in (folder / f"{module.name}.py").read_text("utf-8")
    ]
    if unknown := set(names).difference(subjects):
        sys.exit(f"There is no subject {min(unknown)!r}. Choose from: {', '.join(subjects)}.")
    print(f"Python {platform.python_version()}, {platform.machine()}, one thread.\n\n{HEADER}")
    for name in names or subjects:
        for row in import_module(f"benchmarks.{name}").rows():
            print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
