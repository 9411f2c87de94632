# make benchmark   play the par benchmark; needs only Python 3.11 or later
# make test        lint, check types and run every test; also needs git, Node.js and Chromium
# make format      rewrite the code in the project's style

PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
FOLDERS := agents checkpoints cli evaluation training web
STAGE := build/types

.PHONY: benchmark test setup compile checks lint types pytest test-install format clean

benchmark: $(VENV)/has-base
	$(BIN)/blockenv benchmark $(ARGS)

test:
	$(MAKE) -j3 setup
	$(MAKE) -j2 checks

setup: $(VENV)/has-dev compile node_modules/has-tools

checks: pytest lint types test-install

$(VENV)/has-base: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

$(VENV)/has-dev: $(VENV)/has-base
	$(PIP) --editable '.[cluster,dev,examples,train]'
	touch $@

node_modules/has-tools: package.json
	@command -v npm >/dev/null || { echo "The browser game's checks need Node.js 20 or later."; exit 1; }
	npm install --no-package-lock --no-audit --no-fund
	touch $@

# Fills numba's cache while torch installs. Otherwise each test process would compile the same kernels.
compile: $(VENV)/has-base
	$(BIN)/python -m blockenv.cli benchmark --boards 1 --max-moves 3 --jobs 1 >/dev/null

lint: $(VENV)/has-dev node_modules/has-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	npm run --silent lint

# mypy cannot follow pyproject.toml's package-dir, so it reads a copy that is laid out as an install is.
types: $(VENV)/has-dev node_modules/has-tools
	rm -rf $(STAGE) && mkdir -p $(STAGE)
	cp -Rp blockenv $(wildcard benchmarks examples) $(STAGE) && cp -Rp $(FOLDERS) $(STAGE)/blockenv
	cd $(STAGE) && $(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache *
	npm run --silent types

pytest: $(VENV)/has-dev node_modules/has-tools
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

test-install: $(VENV)/has-dev
	.ci/check-install $(BIN)/python

format: $(VENV)/has-dev node_modules/has-tools
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .
	npm run --silent format

clean:
	rm -rf .venv .venv-* build dist node_modules *.egg-info
