PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PIP_INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Tests and jobs already fill the cores with processes.
export OMP_NUM_THREADS := 1
# Every job is a new Python, and would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install lint lint-script test test-slow test-cluster bench bench-on-one-core bench-counting constraints

demo: $(INSTALLED)
	$(BIN)/snakemake --cores all --quiet all -- data/demo/recordings.csv
	$(BIN)/fdtlearn run data/demo

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) --editable ".[test]"
	touch $@

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow

# Needs Node. Users do not, since the page is put together by Python.
lint-script:
	npx --yes @biomejs/biome@1.9.4 check
	npx --yes --package typescript@5.6.3 tsc --project src/fdtlearn/task/script

test: lint
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow --numprocesses auto --maxprocesses 4 --dist worksteal

# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
test-cluster: $(INSTALLED)
	$(PIP_INSTALL) --editable ".[slurm]"
	$(BIN)/pytest -m cluster

BENCHMARKS := $(basename $(notdir $(wildcard benchmarks/[!_]*.py)))
ON_ONE_CORE := population other_programs scaling
ALONE := waits planning
COUNTING := $(filter-out $(ALONE) $(ON_ONE_CORE),$(BENCHMARKS))

# Every benchmark at full size. Run it on a quiet machine.
bench: $(INSTALLED)
	$(PIP_INSTALL) --editable ".[bench]"
	$(MAKE) --keep-going $(addprefix bench-,$(ALONE)) bench-on-one-core bench-counting
	$(BIN)/python benchmarks/_figures.py

bench-on-one-core:
	$(MAKE) --jobs 2 $(addprefix bench-,$(ON_ONE_CORE))

# These time no wait, so each may use the core that another leaves idle.
bench-counting:
	$(MAKE) --keep-going --jobs 2 --output-sync $(addprefix bench-,$(COUNTING))

bench-%: $(INSTALLED)
	$(BIN)/python benchmarks/$*.py

# Pins every package at the newest version that Python 3.11 can have.
constraints: $(INSTALLED)
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-annotate --no-header --quiet --output-file constraints.txt
