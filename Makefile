# `make demo` and `make test` each make the environment that they need, in .venv.
PYTHON ?= python3
BIN := .venv/bin
CORES := $(shell getconf _NPROCESSORS_ONLN)

.PHONY: demo test pytest warm lint lint-style lint-types lint-windows web types studio tools docs benchmark installs

demo: .venv/.product
	@out=runs/demo-$$(date +%Y%m%d-%H%M%S) && $(BIN)/dwellsim run apartment --out $$out \
		&& $(BIN)/dwellsim report $$out

test:
	@$(MAKE) --no-print-directory --jobs=$(CORES) lint web warm
	@$(MAKE) --no-print-directory pytest

# The second half of `make test`. It ends with the tests that were skipped, and how to run them.
pytest: .venv/.dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal
	@command -v npm > /dev/null || echo "The studio's source was not checked. Install npm for that."

# Compiles the inner loops once, where each of the tests' processes would do so for itself.
warm: warm-apartment warm-office-fire warm-ekobus
warm-%: .venv/.dev
	@out=$$(mktemp -d) && trap 'rm -r "$$out"' EXIT && $(BIN)/dwellsim run $* --for 3h --out "$$out" > /dev/null

lint: lint-style lint-types lint-windows
lint-style: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
lint-types: .venv/.dev
	$(BIN)/mypy
lint-windows: .venv/.dev
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

# Checks the studio's source, and that its generated types and its committed bundle are fresh.
ifneq ($(CI)$(shell command -v npm),)
web: web/node_modules/.installed .venv/.dev
	$(BIN)/python web/openapi.py | (cd web && node generate.js --check)
	cd web && npm run --silent check
	cd web && npx vite build --logLevel warn --outDir ../build/static
	@diff -rq build/static src/dwellsim/server/static || (echo 'Run `make studio`.'; false)
else
web: ;
endif

# Writes the studio's types and its forms' options from the server's OpenAPI document.
types: web/node_modules/.installed .venv/.dev
	$(BIN)/python web/openapi.py | (cd web && node generate.js)

studio: types
	cd web && npx vite build

web/node_modules/.installed: web/package-lock.json
	cd web && npm ci --silent
	touch $@

# The programs that some tests run against. Needs npm, and micromamba, mamba or conda.
tools: .tools/micropython/conda-meta .tools/mosquitto/conda-meta .tools/node-wot/node_modules \
	.tools/beir/beir

docs: .venv/.dev
	$(BIN)/python -m docs.generate
	rm -f docs/pictures/apartment.png
	$(BIN)/dwellsim check apartment --picture docs/pictures/apartment.png > /dev/null
	$(BIN)/python -m docs.picture

# All of them, or only PARTS='kernel radio'.
benchmark: .venv/.dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[benchmarks]'
	$(BIN)/python -m benchmarks $(PARTS)

# Tries the last commit as users install it: from a wheel and from a git URL, read-only.
installs:
	$(PYTHON) -m benchmarks.installs

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/.product

CONDA ?= $(firstword $(shell command -v micromamba; command -v mamba; command -v conda) micromamba)
.tools/%/conda-meta:
	$(CONDA) create --quiet --yes --prefix $(CURDIR)/.tools/$* \
		--override-channels --channel conda-forge $*

.tools/node-wot/node_modules:
	npm install --silent --no-audit --no-fund --no-package-lock --prefix .tools/node-wot \
		@node-wot/core@0.9.2 @node-wot/binding-http@0.9.2

# Its loader needs only tqdm, so it is installed without torch.
.tools/beir/beir: | .venv/.dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --upgrade \
		--target .tools/beir beir==2.2.0
