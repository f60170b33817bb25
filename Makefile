# make run [INPUT=folder] [SCHEMA=name|file] [MODEL=name] [WORKSPACE=folder]
.DEFAULT_GOAL := run
VENV := .venv
BIN := $(VENV)/bin
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)

# uv installs where it is on PATH, and pip otherwise or after `make UV=`. Either can carry on from the other.
UV ?= $(shell command -v uv)
ifneq ($(UV),)
NEW_VENV = "$(UV)" venv --quiet --python "$(or $(PYTHON),3.11)" $(VENV)
# pip compiles unasked. Without bytecode, Prefect starts slowly: each time, where Python may not write any.
PIP := "$(UV)" pip install --python $(BIN)/python --compile-bytecode --reinstall-package clausebook
else
NO_PYTHON := { echo "Clausebook needs Python 3.11 or later. Name yours with: make PYTHON=..." >&2; exit 2; }
NEW_VENV = $(if $(PYTHON),$(PYTHON) -m venv $(VENV),$(NO_PYTHON))
PIP := { test -x $(BIN)/pip || $(BIN)/python -m ensurepip --default-pip >/dev/null; } && \
	$(BIN)/python -m pip install --disable-pip-version-check
endif
INSTALL := $(PIP) --quiet --constraint constraints.txt --config-settings editable_mode=strict --editable

# A run gets OCR, since most archives hold scans. Once everything is installed, a run keeps it all up to date.
FOR_A_RUN := $(or $(wildcard $(VENV)/installed),$(VENV)/installed-for-a-run)
$(VENV)/installed-for-a-run: EXTRAS := ocr
$(VENV)/installed: EXTRAS := ocr,dask,dev

# The install is a tree of links under build/, so it is redone when a source file comes or goes.
SOURCES := $(shell find src/clausebook flows extractors schemas -type f -not -path '*/__pycache__/*' | sort | cksum | cut -d' ' -f1)
LINKS := build/linked-$(SOURCES)

# Arguments reach the shell as variables, so that a path may hold spaces, quotes or dollar signs.
export RUN_INPUT := $(or $(value INPUT),data/contracts)
export RUN_WORKSPACE := $(or $(value WORKSPACE),$(if $(value INPUT),,workspace-samples))
export RUN_SCHEMA := $(value SCHEMA)
export RUN_MODEL := $(value MODEL)
export RUN_PORT := $(value PORT)
unexport INPUT WORKSPACE SCHEMA MODEL PORT

.PHONY: run review install test test-long lint bench constraints clean
.NOTPARALLEL:

RUN := $(BIN)/clausebook run $${RUN_WORKSPACE:+--workspace "$$RUN_WORKSPACE"} \
	$${RUN_SCHEMA:+--schema "$$RUN_SCHEMA"} $${RUN_MODEL:+--model "$$RUN_MODEL"} -- "$$RUN_INPUT"

run: $(FOR_A_RUN) $(LINKS)
	@$(RUN)

# It takes the arguments of `run`, and PORT=N. With none, it prefers your own results to the samples'.
# With no results yet it runs first, and a file that fails does not stop it.
review: $(FOR_A_RUN) $(LINKS)
	@own="$${CLAUSEBOOK_WORKSPACE:-workspace}"; \
	$(if $(value WORKSPACE),,test -n "$$RUN_WORKSPACE" -a ! -f "$$own/results.duckdb" || RUN_WORKSPACE="$$own";) \
	test -f "$$RUN_WORKSPACE/results.duckdb" || $(RUN) || test $$? = 1 && \
	$(BIN)/clausebook serve --workspace "$$RUN_WORKSPACE" $${RUN_MODEL:+--model "$$RUN_MODEL"} $${RUN_PORT:+--port "$$RUN_PORT"}

install: $(VENV)/installed $(LINKS)

test: install
	$(BIN)/pytest --numprocesses 2 --quiet -m 'not long'

test-long: install
	$(BIN)/pytest --numprocesses 2 --quiet -m long

# make bench DATA=folder, with the public contracts that docs/accuracy.md names.
DATA ?= ../shared/data
bench: install
	$(BIN)/python -m benchmarks.speed "$(DATA)"

# Pins the newest versions that pyproject.toml allows, and fails if one has no wheel for macOS 14. It needs uv.
constraints:
	uv pip compile --quiet --all-extras --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --output-file constraints.txt pyproject.toml
	MACOSX_DEPLOYMENT_TARGET=14.0 uv pip compile --quiet --all-extras --python-platform aarch64-apple-darwin \
		--python-version 3.11 --only-binary :all: --constraint constraints.txt pyproject.toml >/dev/null

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf $(VENV) build dist *.egg-info

$(VENV)/installed $(VENV)/installed-for-a-run: pyproject.toml constraints.txt
	@echo "Installing clausebook[$(EXTRAS)] into $(VENV). The first time, this can take a few minutes." >&2
	@test -x $(BIN)/python || $(NEW_VENV)
	@$(INSTALL) '.[$(EXTRAS)]' >&2
	@rm -f build/linked-* && touch $@ $(LINKS)

$(LINKS):
	@test -f $@ || { $(INSTALL) . --no-deps >&2; }
	@rm -f build/linked-* && touch $@
