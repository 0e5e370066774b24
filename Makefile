PYTHON ?= python3
BIN = .venv/bin

.PHONY: setup demo lint test acceptance bench scaling soak fuzz

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[local,dev]'
	touch $@

# Status 1 says that the model's best body fails an example. That is a result, and is shown.
demo: setup
	$(BIN)/slice generate examples/stubs.py || test $$? -eq 1

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	$(BIN)/pytest

.tools/llama/bin/llama-server:
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools/llama" --channel conda-forge 'llama.cpp=*=cpu*'

.venv/.acceptance: .venv/.installed tests/acceptance/requirements.txt
	$(BIN)/python -m pip install --constraint constraints.txt -r tests/acceptance/requirements.txt
	touch $@

engine-acceptance: .venv/.acceptance .tools/llama/bin/llama-server
	$(BIN)/pytest tests/acceptance/engine -rP

acceptance: engine-acceptance editor-acceptance

.tools/peers/.installed: benchmarks/requirements.txt
	$(PYTHON) -m venv .tools/peers
	.tools/peers/bin/python -m pip install -r $<
	touch $@

# An installed package has its bytecode, and so do the peers.
bench: .venv/.acceptance .tools/peers/.installed .tools/llama/bin/llama-server
	$(BIN)/python -m compileall -q slice_engine server
	$(BIN)/python -m benchmarks $(PARTS)

scaling soak: .venv/.acceptance
	$(BIN)/python -m benchmarks.$@

fuzz: setup
	$(BIN)/python -m pip install atheris==3.0.0
	for target in segmenter reader examples reply; do \
		$(BIN)/python -m tests.fuzz $$target -max_total_time=600 || exit; \
	done

include vscode-extension/extension.mk
