# make benchmark     play the par benchmark; needs only Python 3.11 or later, and installs no torch
# make test          lint, check types, run every test and try a real install; also needs git, Node.js, Chromium and cc
# make quick         the quick tests, for use between commits
# make pytest        only the tests; ARGS=tests/cli picks some
# make test-oldest   the tests on the lowest version of each library that pyproject.toml allows
# make core          build the browser's core again, after a change to the search
# make test-browsers smoke-test the page in Firefox and WebKit
# make test-bundlers try the npm package with Vite 6, 7 and the newest, and the newest esbuild and webpack
# make test-native   test the C library on ARM64, with other compilers, and from C# and Dart; needs micromamba
# make docs          build the manual and the API reference as a site, in build/site
# make format        rewrite the code in the project's style

# Without cached bytecode, each process that the tests start would spend seconds on parsing torch.
unexport PYTHONDONTWRITEBYTECODE

PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PIP := "$(BIN)/python" -m pip install --quiet --no-compile --constraint constraints.txt $(PINS)
FOLDERS := agents checkpoints training

# mypy and mkdocstrings cannot follow pyproject.toml's package-dir, so each reads a copy laid out as an install is.
stage = rm -rf $(1) && mkdir -p $(1) && cp -Rp blockenv $(1) && cp -Rp $(FOLDERS) $(1)/blockenv

.PHONY: benchmark quick test setup chromium compile lint types docs pytest test-install test-oldest test-browsers test-bundlers test-native core format clean

benchmark: $(VENV)/has-base
	"$(BIN)/blockenv" benchmark $(ARGS)

test:
	$(MAKE) --no-print-directory --jobs 4 setup
	$(MAKE) --no-print-directory --jobs 2 --keep-going pytest lint types docs test-install

setup: chromium node_modules/has-tools $(VENV)/has-dev compile

$(VENV)/has-base: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "blockenv needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

$(VENV)/has-docs: $(VENV)/has-base
	$(PIP) --editable '.[docs]'
	touch $@

$(VENV)/has-dev: $(VENV)/has-base
	$(PIP) --editable '.[cluster,dev,docs,examples,train]'
	touch $@ $(VENV)/has-docs

node_modules/has-tools: package.json
	@command -v npm >/dev/null || { echo "The browser game's checks need Node.js 20.19 or later, with npm."; exit 1; }
	npm install --no-package-lock --no-audit --no-fund
	touch $@

chromium:
	@.ci/ensure-chromium

# Fills numba's cache while torch installs. Otherwise each test process would compile the same kernels.
compile: $(VENV)/has-base
	"$(BIN)/python" -m blockenv.cli benchmark --boards 1 --max-moves 3 --jobs 1 >/dev/null

lint: $(VENV)/has-dev node_modules/has-tools
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	npm run --silent lint

types: $(VENV)/has-dev node_modules/has-tools
	$(call stage,build/types) && cp -Rp benchmarks examples docs/*.py _blockenv_launcher.py build/types
	cd build/types && "$(BIN)/mypy" --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache *
	npm run --silent types

docs: $(VENV)/has-docs
	$(call stage,build/docs)
	"$(BIN)/python" -m mkdocs build

pytest: $(VENV)/has-dev node_modules/has-tools
	@.ci/ensure-programs cc=build-essential
	"$(BIN)/python" -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

QUICK := tests/test_layout.py tests/blockenv --ignore tests/blockenv/test_compiled_cache.py tests/released/test_stored.py \
	$(patsubst %,tests/agents/test_%.py,baselines features hint loss_chance other_trays reasons search) \
	$(patsubst %,tests/envs/test_%.py,control observations settings symmetry wrappers) \
	$(patsubst %,tests/evaluation/test_%.py,comparison game_log records review) \
	$(patsubst %,tests/cli/test_%.py,compare hint replay) tests/web/test_core.py

quick: ARGS = $(QUICK)
quick: pytest

test-install: $(VENV)/has-dev
	.ci/check-install "$(BIN)/python"

test-oldest:
	mkdir -p build
	sed '/^\[build-system\]/,/^$$/d' pyproject.toml | grep -oE '[a-z0-9-]+(\[[a-z0-9]+\])?>=[0-9.]+' | \
		sed -E 's/(\[.*\])?>=/==/' >build/oldest.txt
	$(MAKE) VENV=.venv-oldest PINS="--constraint build/oldest.txt" chromium pytest

test-browsers: $(VENV)/has-dev
	@.ci/ensure-programs firefox=firefox-esr WebKitWebDriver=webkit2gtk-driver xvfb-run=xvfb xauth=xauth
	"$(BIN)/python" -m pytest tests/web/other_browsers.py $(ARGS)

# Vitest and jsdom stay at the last versions that run on Node.js 20.
test-bundlers: $(VENV)/has-dev node_modules/has-tools chromium
	for vite in 6 7 latest; do \
		npm install --prefix build/vite-$$vite --no-package-lock --no-audit --no-fund \
			vite@$$vite esbuild@latest webpack@latest vitest@4 jsdom@26 && \
		TOOLS=build/vite-$$vite "$(BIN)/python" -m pytest tests/web/test_package.py -k 'vite or build' $(ARGS) || exit; \
	done

test-native: $(VENV)/has-dev build/toolchains
	@.ci/ensure-programs cmake=cmake c++=g++ tcc=tcc clang=clang qemu-aarch64=qemu-user \
		aarch64-linux-gnu-gcc=crossbuild-essential-arm64
	micromamba run --prefix $(abspath build/toolchains) "$(BIN)/python" -m pytest tests/native/other_builds.py $(ARGS)

build/toolchains:
	micromamba create --yes --quiet --prefix $(abspath $@) --override-channels --channel conda-forge dart-sdk dotnet-sdk

core: $(VENV)/has-base
	@.ci/ensure-programs wasm-ld=lld
	"$(BIN)/python" -m blockenv.web.core

format: $(VENV)/has-dev node_modules/has-tools
	"$(BIN)/ruff" check --fix-only --quiet .
	"$(BIN)/ruff" format .
	npm run --silent format

clean:
	rm -rf .venv .venv-* build dist node_modules *.egg-info
