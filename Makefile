PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint verify releases benchmark reference

demo: .venv/installed
	$(BIN)/fitmark demo demo

test: .venv/installed
	$(BIN)/pytest -n auto --dist loadgroup -rfEs

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: .venv/installed
	$(BIN)/fitmark verify

# Writes release/ again after a change to source/ or to src/coursetools.py.
releases: .venv/installed
	for folder in source/*/; do $(BIN)/fitmark release $$folder || exit 1; done

reference: .venv/installed
	$(BIN)/python scripts/make_reference.py

benchmark: .venv/installed
	$(BIN)/python -m benchmarks $(OPTIONS)
	$(BIN)/python -m benchmarks.desk

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "fitmark needs Python 3.11 or later")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,cluster,postgres]'
	touch $@
