# Needs Rust 1.95, a C compiler and, for all but `demo`, Python 3.10 or later.
PYTHON ?= python3
VENV := .venv
TARGET := $(or $(CARGO_TARGET_DIR),target)
BINARY := $(TARGET)/release/lexassoc
DEVELOP := VIRTUAL_ENV="$(CURDIR)/$(VENV)" $(VENV)/bin/maturin develop --locked -q -m python/Cargo.toml

# The Python binding has no Rust tests, and cannot be linked into one.
CARGO_TEST := cargo test --locked --workspace --exclude lexassoc-python

# The recipes read these from the environment, where no character of a path is special.
export CORPUS PEER ONLY STORIES

.PHONY: demo test test-rust test-python lint schemas fuzz bench story-parity story-bench binary

# make demo [CORPUS=path]
demo: binary
	@demo/run.sh $(BINARY) $(TARGET)/demo-model "$${CORPUS/#\~/$$HOME}"
demo: SHELL := bash

test: test-rust test-python

# The tests on real data show as ignored where it is missing.
test-rust:
	$(CARGO_TEST) $(if $(wildcard ../shared/data),-- --include-ignored)

test-python: $(VENV)/ready
	$(DEVELOP)
	$(VENV)/bin/pytest -q -rs python

# It needs Node too.
lint: $(VENV)/ready node_modules/ready
	npm run --silent lint
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy --config-file python/pyproject.toml python/lexassoc benches

# Rewrites schemas/ from the types.
schemas:
	UPDATE_SCHEMAS=1 $(CARGO_TEST) are_generated

# The tests' fuzzers, for far longer and from a fresh seed.
fuzz:
	FUZZ_ROUNDS=$(or $(ROUNDS),100000) FUZZ_SEED=$$(date +%s) $(CARGO_TEST) -- fuzz:: a_damaged_block

# make bench [CORPUS=file] [PEER='command {corpus} {output}'] [ONLY='build queries ...']
bench: binary $(VENV)/ready
	$(DEVELOP) --release
	$(VENV)/bin/python benches/run.py $(BINARY) $(TARGET)/bench

# These two compare lexassoc-story with PyTorch, on models from the Hugging Face Hub.
STORY_ENCODERS := sentence-transformers/all-MiniLM-L6-v2 google-bert/bert-base-uncased FacebookAI/roberta-base

story-parity: $(VENV)/torch
	mkdir -p $(TARGET)
	$(VENV)/bin/python story/tests/reference.py $(STORY_ENCODERS) distilbert/distilgpt2 \
		openai-community/gpt2 > $(TARGET)/reference.jsonl
	STORY_REFERENCE="$(abspath $(TARGET))/reference.jsonl" $(CARGO_TEST) match_transformers -- --nocapture

# make story-bench [STORIES=cloze.csv]
story-bench: $(VENV)/torch
	cargo build --release --locked -p lexassoc-story
	$(VENV)/bin/python benches/story.py $(BINARY)-story $(STORY_ENCODERS)

$(VENV)/torch: $(VENV)/ready
	$(VENV)/bin/pip install -q torch transformers
	touch $@

node_modules/ready: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@

binary:
	cargo build --release --locked

$(VENV)/ready: python/requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install -q -r $<
	touch $@
