PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
READY_TO_DEVELOP := $(VENV)/.ready-to-develop

.PHONY: run test check dev snapshots layers adapter reference bench scores

run: $(READY)
	@env -u MAKELEVEL -u MAKEFLAGS -u MFLAGS $(BIN)/dwim

test: $(READY_TO_DEVELOP)
	$(BIN)/pytest $(PYTEST_ARGS)

check: $(READY_TO_DEVELOP)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Run `.venv/bin/textual console` in another terminal to see the log.
dev: $(READY_TO_DEVELOP)
	$(BIN)/textual run --dev -c $(BIN)/dwim

snapshots: $(READY_TO_DEVELOP)
	$(BIN)/pytest tests/shell/test_screens.py --update-snapshots

layers: $(READY)
	$(BIN)/python -m dwim.intents.learning.building

adapter: $(READY_TO_DEVELOP)
	$(BIN)/python training/recall.py

reference: $(READY)
	$(BIN)/python -m dwim.shell.help

bench: $(READY_TO_DEVELOP)
	@for name in table shell oneshot routing scanning undo serving daemons models; do \
		$(BIN)/python benchmarks/$$name.py || exit; done
	@$(BIN)/python benchmarks/policy.py $(DATA)
	@$(if $(DATA),$(BIN)/python benchmarks/memory.py $(DATA))

scores: $(READY_TO_DEVELOP)
	$(BIN)/dwim eval
	$(BIN)/dwim eval tools
	$(BIN)/python benchmarks/accuracy.py $(if $(DATA),--data $(DATA))
	$(if $(DATA),$(BIN)/python benchmarks/recall.py $(DATA))
	$(BIN)/python benchmarks/voice.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dwim needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(READY): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(READY_TO_DEVELOP): pyproject.toml | $(BIN)/pip
	@$(BIN)/pip install --quiet --editable '.[a2a,dev,models,serve,slack,train,voice]'
	@touch $@ $(READY)
