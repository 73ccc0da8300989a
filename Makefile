# `make demo` and `make test` need only Python 3.11 or later and a C++17 compiler.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
NATIVE := CMakeLists.txt $(shell find native -type f)

.PHONY: demo docs test test-browser test-notebooks test-postgres test-lowest test-sanitized test-threads lint dist test-dist clean

demo: $(VENV)/installed
	mkdir -p build/demo
	cd build/demo && $(BIN)/python ../../examples/make_tables.py
	cd build/demo && $(BIN)/certlearn fit patients.csv --target relapse --task risk --max-conditions 5
	cd build/demo && $(BIN)/certlearn verify patients.model.json patients.csv --strict

# Builds the manual in build/site. A broken link or anchor fails it.
docs: $(VENV)/installed
	$(BIN)/mkdocs build

test: $(VENV)/installed
	$(BIN)/pytest -n auto

# Needs Chromium on the PATH (Debian: apt-get install chromium).
test-browser: $(VENV)/installed
	$(BIN)/pytest -m browser tests/browser

# Runs each notebook of examples/ in a fresh Jupyter kernel.
test-notebooks: $(VENV)/installed
	$(BIN)/pytest -n 2 -m notebook tests/test_examples.py

# Runs exported SQL on a throwaway server. It needs PostgreSQL (Debian: apt-get install postgresql).
test-postgres: $(VENV)/installed
	PYTHON=$(BIN)/python .ci/with-postgres $(BIN)/pytest -m postgres tests/tasks/export

# Runs the tests on the lowest versions that pyproject.toml allows. The tools are the newest that fit.
JOBS ?= auto
LOWEST := build/lowest
test-lowest: $(VENV)/installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct \
	  --extra dask --extra stats pyproject.toml >$(LOWEST)/versions.txt
	$(BIN)/uv pip install --python $(LOWEST) --constraint $(LOWEST)/versions.txt --editable '.[dev]'
	$(LOWEST)/bin/pytest -n $(JOBS)

# Builds every kernel with sanitizers, and runs tests/native and the tests that call the kernels.
# It needs GCC. A new kernel is covered once its tests lie under KERNEL_TESTS.
KERNEL_TESTS := tests/families
test-sanitized: $(VENV)/installed
	$(call build_sanitized,address$(COMMA)undefined)
	build/sanitized/certlearn/test_tree
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
	  ASAN_OPTIONS=detect_leaks=0 \
	  $(BIN)/python -m pytest -p tests.native.sanitized --capture=sys -n 2 $(KERNEL_TESTS)

# Only the exact tree search starts threads.
test-threads: $(VENV)/installed
	$(call build_sanitized,thread)
	build/sanitized/certlearn/test_tree

COMMA := ,
build_sanitized = $(BIN)/python -m pip install --quiet --no-deps --upgrade --target build/sanitized \
  -C cmake.build-type=Debug -C cmake.define.CERTLEARN_SANITIZE=$(1) .

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The wheel is built from the sdist, so a file missing from either shows.
dist: $(VENV)/installed
	rm -rf dist
	$(BIN)/python -m build

test-dist: dist
	PYTHON=$(BIN)/python .ci/try-install dist/*.whl

clean:
	rm -rf $(VENV) build dist

$(VENV)/installed: pyproject.toml constraints.txt $(NATIVE)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
