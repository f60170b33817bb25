# make run [INPUT=folder] [SCHEMA=name|file] [MODEL=name] [WORKSPACE=folder]
VENV := .venv
BIN := $(VENV)/bin
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
EDITABLE := --config-settings editable_mode=strict --editable

# The install is a tree of links under build/, so it is redone when a source file comes or goes.
SOURCES := $(shell find src/clausebook flows extractors schemas -type f -not -path '*/__pycache__/*' | sort | cksum | cut -d' ' -f1)
LINKS := build/linked-$(SOURCES)

# Arguments reach the shell as variables, so that a path may hold spaces, quotes or dollar signs.
export RUN_INPUT := $(or $(value INPUT),data/contracts)
export RUN_WORKSPACE := $(or $(value WORKSPACE),$(if $(value INPUT),,workspace-samples))
export RUN_SCHEMA := $(value SCHEMA)
export RUN_MODEL := $(value MODEL)
unexport INPUT WORKSPACE SCHEMA MODEL

.PHONY: run install test test-long lint bench constraints clean

run: install
	@$(BIN)/clausebook run $${RUN_WORKSPACE:+--workspace "$$RUN_WORKSPACE"} \
		$${RUN_SCHEMA:+--schema "$$RUN_SCHEMA"} $${RUN_MODEL:+--model "$$RUN_MODEL"} -- "$$RUN_INPUT"

install: $(LINKS)

test: install
	$(BIN)/pytest --numprocesses 2 --quiet -m 'not long'

test-long: install
	$(BIN)/pytest --numprocesses 2 --quiet -m long

# make bench DATA=folder, with the public contracts that docs/accuracy.md names.
DATA ?= ../shared/data
bench: install
	$(BIN)/python -m benchmarks.speed "$(DATA)"

# Pins the newest versions that pyproject.toml allows. It needs uv.
constraints:
	uv pip compile --quiet --all-extras --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --output-file constraints.txt pyproject.toml

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf $(VENV) build dist *.egg-info

$(VENV)/installed: pyproject.toml constraints.txt
	@test -n "$(PYTHON)" || { echo "Clausebook needs Python 3.11 or later. Name yours with: make PYTHON=..." >&2; exit 2; }
	@echo "Installing into $(VENV). The first time, this takes a few minutes." >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(PIP) $(EDITABLE) '.[ocr,dask,dev]' >&2
	@touch $@ $(LINKS)

$(LINKS): | $(VENV)/installed
	@test -f $@ || $(PIP) --no-deps $(EDITABLE) . >&2
	@rm -f build/linked-* && touch $@
