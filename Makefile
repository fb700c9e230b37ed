# Each target sets up its own virtual environment, and needs only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: verify test lint wheel

verify: .venv/core
	@$(BIN)/contextuality verify

test: .venv/dev
	$(BIN)/pytest --numprocesses auto --quiet

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: .venv/dev
	.ci/wheel

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

# The tests import little of what they install, so it is quicker to compile modules as they are used.
unexport PYTHONDONTWRITEBYTECODE
.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --no-compile --editable '.[dev]'
	@touch $@ .venv/core
