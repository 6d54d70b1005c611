"""Keras reads its settings once, as it loads. `KERAS_BACKEND=torch make test-peers` works too."""

import os

os.environ.setdefault("KERAS_BACKEND", "jax")
os.environ["KERAS_X64_MODE"] = "explicit_x64"
