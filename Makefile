PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
PORTS := rp2 esp32 stm32
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test lint bench arm chromium

demo: .venv/installed
	@$(MAKE) --no-print-directory arm || echo "Only 'match --robots arm://' and the tests need that."
	$(BIN)/fieldmouse demo

test: lint arm chromium
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/test-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/pyright
	for port in $(PORTS); do $(BIN)/pyright --project firmware/typecheck/$$port.json || exit; done
	$(BIN)/lint-imports

bench: .venv/bench-tools arm
	@$(BIN)/python tools/bench_speed.py

arm: .venv/arm/usr/bin/micropython

chromium:
	@command -v chromium >/dev/null || { $(SUDO) apt-get -qq update && $(SUDO) apt-get -qq install -y chromium >/dev/null; }

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP) --editable .
	touch $@

.venv/test-tools: .venv/installed
	$(PIP) --editable ".[test]"
	for port in $(PORTS); do $(PIP) --upgrade --target .venv/stubs/$$port micropython-$$port-stubs || exit; done
	touch $@

.venv/bench-tools: .venv/installed
	@$(PIP) --editable ".[bench]"
	@touch $@

.venv/arm/usr/bin/micropython: | .venv/pyvenv.cfg
	$(BIN)/python tools/setup_arm.py .venv/arm
