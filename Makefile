PYTHON ?= python3
VENV ?= .venv
SEED ?= 0
BIN := $(VENV)/bin
TOOL := PYTHONPATH=tests $(BIN)/python -m
INSTALLED := $(VENV)/.installed

.PHONY: install audit test test-deep soundness mutants seeds bench digits fuzz docs lint format

install: $(INSTALLED)

$(INSTALLED): setup.cfg pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[cluster,dev,sdp]"
	touch $@

audit: install
	$(BIN)/spinverify audit

# Work stealing keeps neighbouring tests, which share their derivations, in one process.
test: install
	$(BIN)/pytest --numprocesses auto --dist worksteal

test-deep: install
	SPINVERIFY_SEED=$(SEED) $(BIN)/pytest --numprocesses auto --hypothesis-profile deep -m "" tests/properties
	$(BIN)/pytest --numprocesses auto -m slow

soundness: install
	$(TOOL) soundness.run 5000 $(SEED)

mutants: install
	$(TOOL) tools.mutants $(SEED)

seeds: install
	$(TOOL) tools.seeds 20

bench: install
	$(TOOL) benchmarks.peers
	$(TOOL) benchmarks.growth

digits: install
	$(TOOL) disguises.run 1500 $(SEED)

fuzz: install
	$(TOOL) fuzzing.run 20000 $(SEED)

docs: install
	$(BIN)/python docs/generators/pages.py
	$(BIN)/mkdocs build --quiet

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: install
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
