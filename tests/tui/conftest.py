import os

import pytest

# Textual reads some of these on import, and they would change the snapshots.
for name in [name for name in os.environ if name == "NO_COLOR" or name.startswith("TEXTUAL")]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Nothing that a test saves reaches the real home."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
