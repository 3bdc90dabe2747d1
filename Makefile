# `make install` and `make installcheck` work as in any extension. docs/testing.md describes the other commands.

BUILD ?= build

.DEFAULT_GOAL := all

include mk/commands.mk

# The commands install what they need, so they have to start on a machine that has no pg_config yet.
ifneq ($(filter-out $(commands),$(or $(MAKECMDGOALS),all)),)
include mk/extension.mk
endif
