# `make book` and `make test` set up everything that they need, in .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.ready
NODE := .venv/node/node_modules
COLAB := .venv/colab/ipywidgets
PPI := .venv/ppi/ppi_py
# pip follows a user's mirror settings. CI sets this to uv, which is minutes quicker.
INSTALL ?= $(BIN)/python -m pip install --no-compile

# Some containers set this. Every chapter's kernel would then compile all that it imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: book graphlearning fetch test test-all lint bench record vectors lock

book: $(READY)
	$(BIN)/mlssl book

# What only the tests need. Without the sentence encoder, or GraphLearning, which has no wheel,
# their tests skip and say so.
fetch: graphlearning $(NODE) $(COLAB) $(PPI)
	-MLSSL_OFFLINE= $(BIN)/python -c "import mlssl_lib.text as t; t.SentenceEncoder().fit()"

graphlearning: $(READY)
	-$(INSTALL) --quiet --no-deps graphlearning==1.7.5

test: fetch
	$(BIN)/pytest -n 2 --dist loadgroup

# With the tests that repeat a check on every case. The scheduled workflow runs this.
test-all: fetch
	$(BIN)/pytest -n 2 --dist loadgroup -m ""

lint: $(READY) $(NODE)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NODE)/.bin/eslint --config .ci/eslint.config.mjs book mlssl_lib

# Rewrites data/results/benchmarks.json. It needs the benchmark sets and a quiet machine.
bench: $(READY)
	$(BIN)/python -m tests.benchmarks.run

# Rewrites the cover picture and the record of the numbers that the chapters quote.
record: $(READY)
	$(BIN)/python -m mlssl_book.chapters.quoted

# Rewrites the stored vectors of the help-desk messages.
vectors: $(READY)
	$(BIN)/python -c "from mlssl_lib.datasets._helpdesk import store; store()"

lock: $(READY)
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--custom-compile-command "make lock" -o requirements.txt

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "mlssl needs Python 3.11 to 3.14. Name one, as in: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.txt uv
	$(INSTALL) --quiet -r requirements.txt
	$(INSTALL) --quiet --no-deps --no-build-isolation --editable .
	touch $@

# ESLint and the accessibility checker are published only on npm. Without the second, its tests
# skip and say so.
$(NODE): | $(READY)
	-npm install --silent --no-save --no-audit --no-fund --prefix .venv/node \
		axe-core@4.14 eslint@9 @eslint/js@9 globals@16

# Colab's kernel packages, for the test that runs a chapter on them.
$(COLAB): tests/book/colab.txt | $(READY)
	-$(INSTALL) --quiet --upgrade --no-deps --target .venv/colab -r $< \
		backcall decorator ipython_genutils nest_asyncio pickleshare

# What the shares are tested against. It is kept apart, as its wheel has a package called `tests`.
$(PPI): | $(READY)
	-$(INSTALL) --quiet --no-deps --target .venv/ppi ppi-python==0.2.3 statsmodels==0.15.0 patsy
