# Every target first sets up .venv from the pinned requirements.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# envs/with-slurm.txt adds Snakemake's SLURM executor.
REQUIREMENTS ?= envs/requirements.txt
COMPILE := uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate --quiet

.PHONY: demo test lint reference benchmark pins setup

demo: setup
	$(BIN)/tilscape demo demo

test: setup
	$(BIN)/pytest -n 3 --dist worksteal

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
	$(COMPILE) --extra imaging --extra h5ad --extra dev --output-file envs/requirements.txt
	$(COMPILE) --all-extras --constraint envs/requirements.txt --output-file envs/with-slurm.txt

setup: $(VENV)/installed

$(VENV)/installed: $(REQUIREMENTS) pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --requirement $(REQUIREMENTS)
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
