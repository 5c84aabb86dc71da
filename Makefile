PYTHON ?= python3
VENV ?= .venv
SEED ?= 0
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: install audit test test-deep lint format

install: $(INSTALLED)

$(INSTALLED): setup.cfg pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev,sdp]"
	touch $@

audit: install
	$(BIN)/spinverify audit

test: install
	$(BIN)/pytest --numprocesses auto

test-deep: install
	SPINVERIFY_SEED=$(SEED) $(BIN)/pytest --numprocesses auto --hypothesis-profile deep tests/properties

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: install
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
