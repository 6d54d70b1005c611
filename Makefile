PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test

run: $(VENV)/.has-app
	$(BIN)/backprop-tui

test: $(VENV)/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Each of these is a group of optional dependencies in pyproject.toml.
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
