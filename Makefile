PYTHON ?= python3
BIN = .venv/bin
SLICE = "$(CURDIR)/$(BIN)/slice"
SHARED = ../shared
CASES = calls guards drift generation examples adoption safety tools values faults promises

.PHONY: setup demo lint bytecode self-check test wheel-test cases engine-acceptance acceptance bench scaling soak fuzz

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[local,mcp,dev]'
	touch $@

# Status 1 says that the model's best body fails an example. That is a result, and is shown.
demo: setup
	$(BIN)/slice generate examples/stubs.py || test $$? -eq 1

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Tests start hundreds of processes, which may not be allowed to keep what they compile.
bytecode: setup
	$(BIN)/python -m compileall -q slice_engine server

self-check: bytecode
	$(BIN)/slice check slice_engine server
	$(BIN)/slice examples slice_engine server

test: lint self-check
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist worksteal

.tools/python/bin/python:
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools/python" --channel conda-forge python

wheel-test: setup .tools/python/bin/python
	$(BIN)/pytest tests/acceptance/engine/test_wheel.py

.tools/llama/bin/llama-server:
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools/llama" --channel conda-forge 'llama.cpp=*=cpu*'

.venv/.acceptance: .venv/.installed tests/acceptance/requirements.txt
	$(BIN)/python -m pip install --constraint constraints.txt -r tests/acceptance/requirements.txt
	touch $@

engine-acceptance: bytecode .tools/python/bin/python .venv/.acceptance .tools/llama/bin/llama-server
	$(BIN)/pytest tests/acceptance/engine -rP

# Some cases hold only if the Python that judges them has numpy, pandas and the like.
cases: bytecode .venv/.acceptance
	$(BIN)/python $(SHARED)/field/field.py reading $(SHARED)/field/reading.jsonl --slice $(SLICE)
	$(BIN)/python $(SHARED)/field/field.py findings $(SHARED)/field/findings.jsonl --slice $(SLICE)
	$(BIN)/python $(SHARED)/cases/run.py $(CASES:%=$(SHARED)/cases/%.toml) --slice $(SLICE)

acceptance: cases engine-acceptance editor-acceptance

.tools/peers/.installed: benchmarks/requirements.txt
	$(PYTHON) -m venv .tools/peers
	.tools/peers/bin/python -m pip install -r $<
	touch $@

# An installed package has its bytecode, and so do the peers.
bench: bytecode .venv/.acceptance .tools/peers/.installed .tools/llama/bin/llama-server
	$(BIN)/python -m benchmarks $(PARTS)

scaling soak: .venv/.acceptance
	$(BIN)/python -m benchmarks.$@

fuzz: setup
	$(BIN)/python -m pip install atheris==3.0.0
	for target in segmenter reader examples reply interpreter; do \
		$(BIN)/python -m tests.fuzz $$target -max_total_time=600 || exit; \
	done

include vscode-extension/extension.mk
