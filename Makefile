# `make run` and `make test` set up all they need. The README has the equivalents for Windows.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench browser

run: .venv/app
	$(BIN)/knnviz

test: .venv/dev browser
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: .venv/dev browser
	$(BIN)/python -m benchmarks

# The tests use the Chromium on the PATH, or the one that CHROMIUM names, or else Playwright's own.
browser: .venv/dev
	@test -n "$(CHROMIUM)" || command -v chromium >/dev/null || $(BIN)/playwright install --with-deps chromium

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/app
