PYTHON ?= python3
BIN := .venv/bin
# CI runs a sample of the slow tests. Another seed draws another sample.
SEED ?= 1

.PHONY: demo test test-full lint screenshots

demo: .venv/installed
	$(BIN)/tui-fuzzer demo --yes $(ARGS) || [ $$? -ne 2 ]

test: .venv/installed-dev
	$(BIN)/tui-fuzzer setup --yes --model none
	$(BIN)/pytest -n 2 --sample $(SEED)

test-full: .venv/installed-dev
	$(BIN)/tui-fuzzer setup --yes --model none
	$(BIN)/pytest -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

screenshots: .venv/installed-dev
	$(BIN)/python -m screenshots.capture

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@
