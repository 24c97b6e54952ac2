# Every target sets up its own environment in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: types

# mypy needs the package in a folder of its own name, which a checkout need not have.
types:
	@mkdir -p build/stage/leafcube
	@cd build/stage/leafcube && ln -sfn ../../../__init__.py ../../../__main__.py ../../../core ../../../plugin .
	cd build/stage && $(BIN)/mypy --config-file ../../pyproject.toml -p leafcube
