# Every target first sets up .venv from the pinned requirements.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint reference benchmark pins setup

demo: setup
	$(BIN)/tilscape demo demo

test: setup
	$(BIN)/pytest -n 2

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/mypy
	$(BIN)/lint-imports

# The schemas, and the pages on the config and the features, from the code.
reference: setup
	$(BIN)/python scripts/write_reference.py

# The pages on performance and accuracy. Needs R and TILSCAPE_DATA.
benchmark: setup
	$(BIN)/python -m tests.benchmarks

# Needs uv.
pins:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file envs/requirements.txt

setup: $(VENV)/installed

$(VENV)/installed: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --requirement envs/requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
