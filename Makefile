BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

.PHONY: setup demo test lint test-slow test-install test-docker bare faults postgres clean
.PHONY: bench bench-search bench-repair bench-ablation bench-own bench-libraries bench-kernel bench-large bench-real

setup:
	@scripts/setup.sh

demo: setup
	@rm -rf build/demo
	@$(BIN)/crs demo build/demo/challenge >/dev/null
	$(BIN)/crs run build/demo/challenge --out build/demo/out --sandbox local --stop-after 2 --time 5m
	@$(BIN)/python scripts/check_demo.py build/demo/out/report.json

test: lint postgres
	$(PYTEST)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Whole runs that are killed at each stage, or whose model misbehaves.
test-slow:
	@scripts/setup.sh postgres systems gradle
	$(BIN)/pytest -m slow --ignore tests/deploy/test_real_tools.py --ignore tests/install

# Installs from a wheel and from a git URL, and runs what was installed.
test-install: postgres
	$(BIN)/pytest -m slow tests/install

# Another target, in a Debian that has only make and sudo. As root.
TARGET ?= demo
BARE_ROOT ?= /var/lib/crs-bare
bare:
	scripts/bare.sh "$(BARE_ROOT)" make $(TARGET)

# Needs an engine at DOCKER_HOST. BASE_IMAGE names a Debian image, if none can be pulled.
test-docker: setup
	$(BIN)/pytest -m docker

# Fifty seeded faults against replicated workers. As root, it also fills the scratch volume.
faults: postgres
	$(BIN)/pytest -m faults -s

postgres:
	@scripts/setup.sh postgres

NAME ?= cjson
bench: setup
	@rm -rf build/bench/$(NAME)
	$(BIN)/python -m bench.run $(NAME) build/bench/$(NAME)

# These go on from the runs that are finished. The search needs Debian's afl++.
bench-search bench-repair bench-ablation: setup
	$(BIN)/python -m bench.$(@:bench-%=%) $(ARGS)

# Three challenges that take minutes to build, each from nothing on one core. It takes hours.
bench-large:
	@scripts/setup.sh large
	$(BIN)/python -m bench.large $(ARGS)

# Debian's security patches, reversed. It takes about an hour.
bench-real:
	@scripts/setup.sh real
	$(BIN)/python -m bench.real $(ARGS)

# The same bugs with no PoV given, against libFuzzer and AFL++. It needs Debian's afl++.
.PHONY: bench-real-search
bench-real-search:
	@scripts/setup.sh real
	$(BIN)/python -m bench.real.search $(ARGS)

# A 4-hour run on 192 cores, on a simulated clock. It takes seconds.
.PHONY: bench-cluster
bench-cluster: setup
	@$(BIN)/python -m bench.simulation $(ARGS)

# `crs init` and `crs run` on upstream projects that ship harnesses.
bench-own:
	@scripts/setup.sh systems
	$(BIN)/python -m bench.own $(ARGS)

# `crs run REPO` on Debian's libraries, and generated harnesses against their own.
bench-libraries:
	@scripts/setup.sh systems libraries
	$(BIN)/python -m bench.libraries $(ARGS)

# Compiles a small Linux once, and runs it in QEMU. Then the tests that need a guest can run too.
bench-kernel:
	@scripts/setup.sh kernel
	$(BIN)/python -m bench.kernel build/bench/kernel $(ARGS)

-include deploy.mk

clean:
	rm -rf build dist .venv .tools
