# Each target sets up .venv by itself. To choose the interpreter: make test PYTHON=/path/to/python

CANDIDATES := python3 python3.11 python3.12 python3.13 python3.14 python3.15 python
NEW_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for name in $(CANDIDATES); do \
	$$name -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$name && break; done)

BIN := .venv/bin
READY := .venv/.ready
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
DEMO := games/cat-between-us

.PHONY: demo test test-slow bench faults fuzz lint install

demo: $(READY)
	mkdir -p build
	$(BIN)/rulespec check $(DEMO)
	$(BIN)/rulespec play $(DEMO) --players 3 --bots random --seed 1
	$(BIN)/rulespec book $(DEMO) -o build/cat-between-us.html

test: lint
	$(BIN)/pytest -n auto

test-slow: $(READY)
	$(BIN)/pytest -n auto -m slow

bench: $(READY)
	$(BIN)/python benchmarks/native_rate.py
	$(BIN)/python benchmarks/native_start.py

faults: $(READY)
	$(BIN)/python benchmarks/faults/run.py

fuzz: $(READY)
	$(PIP) --upgrade --target build/atheris atheris
	PYTHONPATH=build/atheris $(BIN)/python tests/fuzz/run.py

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(READY)

$(READY): requirements.txt pyproject.toml
	@test -n "$(PYTHON)" || { echo "rulespec needs Python 3.11 or later." >&2; exit 1; }
	test -x $(BIN)/pip || "$(PYTHON)" -m venv .venv
	$(PIP) --requirement requirements.txt
	$(PIP) --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q rulespec compiler
	touch $@
