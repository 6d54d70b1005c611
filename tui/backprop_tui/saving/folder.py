"""Where work is kept, and under which names."""

import os
import re
import time
from pathlib import Path


def usual_folder() -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME", ""))
    # For an account without a home, Path.home raises. With this, the first save reports it.
    home = Path(os.sep, os.path.expanduser("~"))  # noqa: PTH111
    return (state if state.is_absolute() else home / ".local" / "state") / "backprop-tui"


def saved_files(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if path.suffix == ".run"]
    except OSError:
        return []


def new_path(folder: Path, title: str) -> Path:
    words = "-".join(re.findall("[a-z0-9]+", title.lower()))[:40].strip("-") or "work"
    return folder / f"{words}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.run"
