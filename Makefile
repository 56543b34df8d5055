# make fuzz | build | test | lint | conformance | vendor

SOLVER ?= z3
TIME ?= 1m
OUT ?= $(if $(filter z3,$(SOLVER)),squall-out,squall-out-$(SOLVER))
# FEATURES=cadical leaves Z3 out.
FEATURES ?= z3,cadical
SAMPLES ?=

CACHE := $(or $(SQUALL_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/squall)
CARGO_FLAGS := --locked --no-default-features --features $(FEATURES)
# `make setup` may have only just installed Rust.
export PATH := $(HOME)/.cargo/bin:$(PATH)
override CADICAL_SRC := $(if $(CADICAL_SRC),$(shell realpath -m -- "$(CADICAL_SRC)"))
override Z3_SRC := $(if $(Z3_SRC),$(shell realpath -m -- "$(Z3_SRC)"))
export CADICAL_SRC Z3_SRC

.PHONY: fuzz build test lint conformance vendor setup

# Findings are what a campaign is for, so its exit status 1 is no error here.
fuzz: build
	target/release/squall fuzz '$(SOLVER)' --time '$(TIME)' --out '$(OUT)' || test $$? = 1

build: setup
	cargo build --release $(CARGO_FLAGS)

test:
	@scripts/setup '$(CACHE)' build test
	cargo test $(CARGO_FLAGS)

lint:
	@scripts/setup '$(CACHE)' build lint
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --all-targets --no-default-features --features cadical -- -D warnings
	PYTHONPATH='$(CACHE)/tools/mypy' python3 -m mypy --strict benches

conformance: build
	@test -n '$(SAMPLES)' || { echo 'usage: make conformance SAMPLES=DIR' >&2; exit 2; }
	python3 benches/conformance.py '$(SAMPLES)'

# Copies the pinned sources to vendor/z3 and vendor/cadical, for reading and patching.
vendor: setup
	scripts/unpack-sources

setup:
	@scripts/setup '$(CACHE)' build
