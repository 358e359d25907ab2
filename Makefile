PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs benchmark

demo: .venv/has-roccli
	$(BIN)/roccli sample_data/adaboost.csv -s rounds_10 --lang zh --font-size 15 --plot demo/roc.png --plot demo/roc.svg
	@echo "The figure is in demo/roc.png and demo/roc.svg."

test: .venv/has-dev
	$(BIN)/pytest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/cog --check docs/reference.md

# Rewrites the command reference and redraws the pictures.
docs: .venv/has-dev
	$(BIN)/cog -r docs/reference.md
	PATH="$(CURDIR)/$(BIN):$$PATH" sh docs/images/draw.sh

benchmark: .venv/has-bench
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/in_memory.py
	$(BIN)/python benchmarks/scale.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-roccli: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
