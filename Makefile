PYTHON ?= python3
VENV ?= .venv
SEED ?= 0
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: install audit test test-deep mutants seeds docs lint format

install: $(INSTALLED)

$(INSTALLED): setup.cfg pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[cluster,dev,sdp]"
	touch $@

audit: install
	$(BIN)/spinverify audit

test: install
	$(BIN)/pytest --numprocesses auto

test-deep: install
	SPINVERIFY_SEED=$(SEED) $(BIN)/pytest --numprocesses auto --hypothesis-profile deep tests/properties

mutants: install
	$(BIN)/python tests/tools/mutants.py $(SEED)

seeds: install
	$(BIN)/python tests/tools/seeds.py 20

docs: install
	$(BIN)/python tests/tools/pages.py
	$(BIN)/mkdocs build --quiet

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: install
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
