# `make lint` and `make format`.

EXTRA_SOURCES := test/example

include mk/server.mk
include mk/flags.mk
include mk/units.mk

PYTHON ?= python3

cxx_files := $(sort $(shell find src test bench -name '*.cpp' -o -name '*.h' -o -name '*.hpp'))

# The compiler's warnings are the build's business, and clang's differ from GCC's.
tidy = $(PYTHON) -B -m tools.lint.tidy --sources='$1' -- $(filter-out -W%,$2) -I$(EXTRA_SOURCES) -w

CHECKS ?= layout layers shell workflows python tidy

# clang-tidy fills every core by itself. One run reports all that is wrong.
.NOTPARALLEL:
MAKEFLAGS += --keep-going

.PHONY: lint format layout layers shell workflows python tidy tidy-core tidy-server
lint: $(CHECKS)

format:
	@clang-format -i $(cxx_files)

layout:
	@echo clang-format; clang-format --dry-run --Werror $(cxx_files)

layers:
	$(PYTHON) -B -m tools.lint.layers

shell:
	shellcheck .ci/run $(wildcard tools/*.sh)

workflows:
	$(PYTHON) -B -m tools.lint.workflows

python:
	flake8
	mypy --cache-dir=$(BUILD)/mypy

tidy: tidy-core tidy-server

tidy-core: $(call unit_files,$(core_units) $(test_units))
	@$(call tidy,$^,$(core_flags))

tidy-server: $(call unit_files,$(server_units))
	@$(call tidy,$^,$(server_flags))
