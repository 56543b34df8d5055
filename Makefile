# docs/building.md and docs/contributing.md describe each target.

# The solvers that can be built in: each has a recipe in its folder.
BUILT_IN := $(patsubst harnesses/%/recipe.rs,%,$(wildcard harnesses/*/recipe.rs))
# SOLVER, if it is one that is built as a library and loaded: each has a script for that in its folder.
LOADED := $(filter $(patsubst harnesses/%/build-library.sh,%,$(wildcard harnesses/*/build-library.sh)),$(SOLVER))
# The solvers that a build holds: the one that SOLVER names, or CaDiCaL beside a loaded one, or else Z3 and CaDiCaL.
FEATURES := $(or $(FEATURES),$(filter $(BUILT_IN),$(SOLVER)),$(if $(LOADED),cadical),$(if $(filter test,$(MAKECMDGOALS)),$(BUILT_IN),z3 cadical))
SOLVER ?= z3
TIME ?= $(if $(filter gate,$(MAKECMDGOALS)),5m,1m)
OUT ?= $(if $(filter gate,$(MAKECMDGOALS)),squall-out-gate-$(SOLVER),$(if $(filter z3,$(SOLVER)),squall-out,squall-out-$(SOLVER)))
BASE ?= HEAD
# The cargo profile. With `quick`, Squall itself compiles soonest and runs slowly.
export PROFILE ?= release
SAMPLES ?=
# Further flags for `squall fuzz`, or for the script behind `bench` or `stress`.
FLAGS ?=

CACHE := $(or $(SQUALL_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/squall)
CARGO_FLAGS := --locked --no-default-features --features '$(FEATURES)'
# The sanitized binary holds one solver, and has a build folder of its own.
ASAN_FLAGS = --profile $(PROFILE) --locked --no-default-features --target-dir target/asan --features asan,
# `make setup` may have only just installed Rust.
export PATH := $(HOME)/.cargo/bin:$(PATH)
# Z3_SRC and its like name source trees. One tree must have one spelling, or cargo would build again.
SOURCE_TREES := $(filter $(shell echo $(BUILT_IN:%=%_SRC) | tr a-z A-Z),$(.VARIABLES))
$(foreach tree,$(SOURCE_TREES),$(eval override export $(tree) := $$(if $$($(tree)),$$(shell realpath -m -- "$$($(tree))"))))
comma := ,
SETUP := @scripts/setup '$(CACHE)' build $(subst $(comma), ,$(FEATURES)) $(LOADED)
BUILD_LIBRARY = scripts/build-library '$(CACHE)' '$(LOADED)' "$$(target/$(PROFILE)/squall flags)"

.PHONY: fuzz gate build library asan build-asan test test-asan test-gate test-system fuzz-readers stress bench lint conformance references vendor setup

# Findings are what a campaign is for, so its exit status 1 is no error here.
fuzz: build
	$(if $(LOADED),library=$$($(BUILD_LIBRARY)) || exit; )target/$(PROFILE)/squall fuzz '$(SOLVER)'$(if $(LOADED),:"$$library") \
		--time '$(TIME)' --out '$(OUT)' $(FLAGS) || test $$? = 1

build: setup
	cargo build --profile $(PROFILE) $(CARGO_FLAGS)

library: build
	@test -n '$(LOADED)' || { echo 'usage: make library SOLVER=NAME, where harnesses/NAME has a build-library.sh' >&2; exit 2; }
	@$(BUILD_LIBRARY)

gate:
	@scripts/gate '$(SOLVER)' '$(SRC)' '$(BASE)' '$(OUT)' --time '$(TIME)' $(FLAGS)

# It starts from the corpus that `make fuzz` has grown, if there is one.
asan: build-asan
	target/asan/$(PROFILE)/squall fuzz '$(SOLVER)' --time '$(TIME)' --out '$(OUT)-asan' \
		$(if $(wildcard $(OUT)/corpus/*),--seeds '$(OUT)') $(FLAGS) || test $$? = 1

build-asan:
	@scripts/setup '$(CACHE)' build '$(SOLVER)'
	cargo build $(ASAN_FLAGS)$(SOLVER)

test:
	$(SETUP) test
	cargo test $(CARGO_FLAGS)

# Without feedback its tests follow from the seed alone, on any machine.
test-asan: setup
	cargo test --profile quick --locked --no-default-features --features asan,cadical --test cli sanitizers
	rm -rf target/quick/out
	target/quick/squall fuzz cadical --seed 1 --runs 500 --jobs 1 --no-feedback --only cnfuzz,fuzzsat,gates,xors \
		--known known/cadical.txt --out target/quick/out

# The tutorial's commands, then the workflow's script and `bisect --git`, all on small git repositories of Kissat.
test-gate:
	PROFILE=quick python3 scripts/test_tutorial.py docs/tutorial.md
	PROFILE=quick scripts/test-github-job

# These need root.
test-system: build
	@scripts/setup '$(CACHE)' slurm
	scripts/test-full-disk target/release/squall
	scripts/test-slurm target/release/squall

fuzz-readers: setup
	MANGLE_TIMES=$${MANGLE_TIMES:-100} MANGLE_SEED=$${MANGLE_SEED:-$$(date +%s)} cargo test $(CARGO_FLAGS) --lib mangled -- --nocapture

stress: build
	python3 benches/kills.py $(FLAGS)

bench: build
	python3 benches/bench.py $(FLAGS)

lint:
	$(SETUP) $(BUILT_IN) lint
	cargo fmt --check
	cargo clippy --locked --all-targets --features '$(BUILT_IN)' -- -D warnings
	cargo clippy --locked --all-targets --no-default-features --features cadical,asan -- -D warnings
	cargo clippy --locked --all-targets --no-default-features --features cadical -- -D warnings
	cargo clippy --locked --no-default-features --features kissat -- -D warnings
	'$(CACHE)/tools/ruff/bin/ruff' check --no-cache benches scripts
	PYTHONPATH='$(CACHE)/tools/mypy' python3 -m mypy --strict benches scripts
	@scripts/lint-workflow '$(CACHE)'

conformance: build
	@test -n '$(SAMPLES)' || { echo 'usage: make conformance SAMPLES=DIR' >&2; exit 2; }
	python3 benches/conformance.py '$(SAMPLES)'

# Fetches cvc5 and Yices, which from then on give second opinions on Z3's answers.
references:
	@scripts/setup '$(CACHE)' references

# Copies the pinned sources to vendor/NAME, for reading and patching.
vendor: setup
	scripts/unpack-sources $(BUILT_IN)

setup:
	$(SETUP)
