import os

import pytest

# Textual reads some of these on import, and they would change the snapshots.
for name in list(os.environ):
    if name.startswith(("NO_COLOR", "TEXTUAL")) and not name.startswith("TEXTUAL_SNAPSHOT"):
        del os.environ[name]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Nothing that a test saves reaches the real home."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
