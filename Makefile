PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: picture run test test-peers test-ssh bench

run: $(VENV)/.has-app
	$(BIN)/backprop-tui

test: $(VENV)/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q

# Against PyTorch and Keras themselves.
test-peers: $(VENV)/.has-test $(VENV)/.has-peers
	$(BIN)/pytest -q tests/peers

# A lab through OpenSSH's own server and client, on loopback.
test-ssh: $(VENV)/.has-test
	$(BIN)/pytest -q tests/ssh

# `make bench ONLY=training` measures one subject.
bench: $(VENV)/.has-test $(VENV)/.has-peers
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ONLY)

# The README's picture, from the real app.
picture: $(VENV)/.has-app
	$(BIN)/python docs/picture.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Each of these is a group of optional dependencies in pyproject.toml.
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
