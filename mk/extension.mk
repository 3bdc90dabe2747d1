# The extension as PGXS sees it: install, uninstall, installcheck and clean.

include mk/server.mk

ifeq ($(server_version),)
$(error cannot run $(PG_CONFIG): install PostgreSQL's server headers (tools/setup.sh), or set PG_CONFIG)
endif

ifeq ($(filter 15.% 16.% 17.% 18.%,$(server_version)),)
$(error optimizer supports PostgreSQL 15 to 18 only, and $(PG_CONFIG) is of $(server_version))
endif

EXTENSION = optimizer
MODULES = $(server_build)/optimizer
# The script that creates the extension is the files of sql/extension/, in the order of their names.
script := $(BUILD)/optimizer--$(extension_version).sql
DATA_built = $(script)
DATA = $(wildcard sql/optimizer--*.sql)
REGRESS = $(sort $(basename $(notdir $(filter-out $(DATA),$(wildcard sql/*.sql)))))
EXTRA_CLEAN = $(BUILD)

# Compiling is left to a make of its own, out of reach of the compilers and flags that PGXS recorded when the server
# was built: conda-forge's name programs that exist only on its build machines.
compiler := $(CXX)
compile = $(MAKE) --no-print-directory -f mk/compile.mk $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) \
  BUILD='$(BUILD)' PG_CONFIG='$(PG_CONFIG)' CXX='$(compiler)'

override with_llvm = no
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

.PHONY: FORCE core unit-tests
$(script): FORCE
	@mkdir -p $(@D); cat $(sort $(wildcard sql/extension/*.sql)) >$@

$(server_build)/optimizer.so: FORCE
	+@$(compile) library

core unit-tests:
	+@$(compile) $@
