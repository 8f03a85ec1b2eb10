# Each target sets up the environment that it needs, in .venv.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PLUGINS := $(patsubst %/pyproject.toml,%,$(wildcard plugins/*/pyproject.toml))

.PHONY: demo test docs benchmark

demo: .venv/library
	$(BIN)/frechet-additive demo

test: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy frechet_additive $(dir $(wildcard plugins/*/*/py.typed))
	$(BIN)/lint-imports
	$(BIN)/mkdocs build --strict --quiet
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto

docs: .venv/tools
	$(BIN)/mkdocs build --strict

benchmark: .venv/peers
	$(BIN)/python benchmarks/speed.py

.venv/python: .python-version
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/library: .venv/python pyproject.toml
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/tools: .venv/library $(PLUGINS:=/pyproject.toml)
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	$(BIN)/python -m pip install --quiet --no-deps $(PLUGINS:%=--editable %)
	touch $@

# pyGAM 0.12 asks for an older SciPy than it needs.
.venv/peers: .venv/library
	$(BIN)/python -m pip install --quiet --editable '.[benchmark]'
	$(BIN)/python -m pip install --quiet --no-deps 'pygam>=0.12'
	touch $@
