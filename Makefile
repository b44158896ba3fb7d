PYTHON ?= python3
SEED ?= 1
BIN := .venv/bin
INSTALLED := .venv/installed
DESCRIPTIONS := tests/contract/node_modules/.package-lock.json
# Without npm, the tests that need GitHub's API descriptions skip and say so.
TESTABLE := $(INSTALLED) $(if $(shell command -v npm),$(DESCRIPTIONS))

.PHONY: demo test test-postgresql chaos lint bench pins schema

demo: $(INSTALLED)
	$(BIN)/gatecrew demo

test: $(TESTABLE)
	$(BIN)/pytest -q -n auto

test-postgresql: $(TESTABLE)
	$(BIN)/pytest -q -n auto --postgresql tests/stories tests/trust

# docs/faults.md explains the table that this prints.
chaos: $(TESTABLE)
	$(BIN)/pytest -q -p tests.chaos.table --seed='$(SEED)'

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.timings

# Run it after changing a setting, a role or a model.
schema: $(INSTALLED)
	$(BIN)/python -c 'import json, bot.core.config as c; print(json.dumps(c.config_schema(), indent=2))' \
		> docs/gatecrew.schema.json

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml --output-file requirements.txt

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

$(DESCRIPTIONS): tests/contract/package-lock.json
	npm ci --prefix tests/contract --ignore-scripts --no-audit --no-fund
