# Every target sets up what it needs in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
SOURCE := __init__.py __main__.py core plugin

.PHONY: demo test lint types zip bench tutorials screenshots

demo: $(VENV)/with-gui
	$(BIN)/leafcube demo demo --overwrite

test: $(VENV)/with-test
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/with-lint types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/stage && $(BIN)/lint-imports --no-cache --config ../../pyproject.toml
	$(BIN)/bandit -q -r $(SOURCE)

# mypy needs the package in a folder of its own name, which a checkout need not have.
types: $(VENV)/with-lint
	@rm -rf build/stage/leafcube && mkdir -p build/stage/leafcube && cp -rp $(SOURCE) build/stage/leafcube
	cd build/stage && $(BIN)/mypy --config-file ../../pyproject.toml -p leafcube

zip:
	$(PYTHON) scripts/make_zip.py

# `make bench OPTIONS=--quick` only shows that they run. An installed package is byte-compiled.
bench: $(VENV)/with-bench
	$(BIN)/python -m compileall -q $(SOURCE)
	for name in mapping jobs training canopy stands plots dust hyperion; do $(BIN)/python benchmarks/$$name.py $(OPTIONS) || exit; done

tutorials: $(VENV)/with-gui
	$(BIN)/python scripts/run_tutorials.py

screenshots: $(VENV)/with-test
	$(BIN)/python scripts/screenshots.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/with-%: pyproject.toml resources/requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@
