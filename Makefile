PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

PEERS := .venv-peers
RELEASE := .venv-release
RELEASE_COMMIT := 38e7b6b

.PHONY: demo test lint bench eval-folder install lock

demo: $(VENV)/.installed
	@$(BIN)/python -m footnote.demo examples

# One more than there are cores, since tests of killed processes spend much of their time waiting.
WORKERS ?= $(shell $(PYTHON) -c 'import os; print(min(os.cpu_count() + 1, 4))')
# The models are fetched first, because no test may reach the network.
# Modules are handed out in their order, so that a worker starts the bot of tests/bots only once.
test: $(VENV)/.installed-dev
	FOOTNOTE_HOME=$(VENV)/none DATABASE_URL= FOOTNOTE_EMBEDDING_MODEL= FOOTNOTE_RERANKER_MODEL= \
		$(BIN)/footnote models --multilingual
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadscope --no-loadscope-reorder $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Both environments get their bytecode first, or imports would count against whichever lacks it.
bench: eval-folder $(VENV)/.installed-dev $(PEERS)/.installed $(RELEASE)/.installed
	$(BIN)/python -m compileall -qq $(VENV)/lib footnote bots workers kb core || true
	$(BIN)/python -m benchmarks.bench $(EVAL) --peers $(PEERS)/bin/python --release $(RELEASE)/bin/footnote $(ARGS)

eval-folder:
	@test -d "$(EVAL)" || { echo "Name the folder of question sets: make bench EVAL=FOLDER" >&2; exit 1; }

install: $(VENV)/.installed

# Needs uv. The file holds names and versions only.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Footnote needs Python 3.11 or later; name one with: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ $(VENV)/.installed

# TORCH can name a wheel or add pip's options, where the plain version would bring a CUDA build.
TORCH ?= torch==2.13.0
$(PEERS)/.installed: benchmarks/contenders/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet $(TORCH)
	@$(PEERS)/bin/python -W ignore -c 'import sys, torch; sys.exit(torch.version.cuda and "That is a CUDA build of PyTorch, whose memory would flatter Footnote; delete $(PEERS) and name a CPU build with TORCH=...")'
	$(PEERS)/bin/python -m pip install --quiet --requirement $<
	$(PEERS)/bin/python -m compileall -qq $(PEERS)/lib || true
	@touch $@

$(RELEASE)/.installed:
	$(PYTHON) -m venv $(RELEASE)
	git archive --prefix source/ $(RELEASE_COMMIT) | tar -x -C $(RELEASE)
	$(RELEASE)/bin/python -m pip install --quiet --constraint $(RELEASE)/source/constraints.txt $(RELEASE)/source
	@touch $@
