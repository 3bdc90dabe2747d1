# Translation units. The sources of a folder are compiled several at a time (a unity build), because most of a small
# file's compile time goes on the templates that all of them share. So two files of one folder may not use the same
# name in their anonymous namespaces. UNIT_SIZE=1 compiles each file alone.

UNIT_SIZE ?= 12

# $(call record,TEXT) rewrites the target only when TEXT changes, so that new flags or a deleted source rebuild.
record = @mkdir -p $(@D); text='$(subst ','\'',$1)'; \
  [ "$$(printf '%b' "$$text")" = "$$(cat $@ 2>/dev/null)" ] || printf '%b\n' "$$text" >$@

# EXTRA_SOURCES names folders outside src/ that are laid out like it, and are built into the library too.
sources := $(sort $(shell find src $(wildcard test/unit) $(EXTRA_SOURCES) -name '*.cpp'))

# Words of the form UNIT:SOURCE, such as src/ir/1:src/ir/builder.cpp.
members := $(shell printf '%s\n' $(sources) | \
  awk '{ folder = $$0; sub("[^/]*$$", "", folder); print folder int((count[folder]++) / $(UNIT_SIZE) + 1) ":" $$0 }')
units := $(sort $(foreach member,$(members),$(firstword $(subst :, ,$(member)))))

test_units := $(filter test/unit/%,$(units))
server_units := $(foreach unit,$(units),$(if $(findstring /pg/,$(unit)),$(unit)))
core_units := $(filter-out $(test_units) $(server_units),$(units))

unit_files = $(patsubst %,$(BUILD)/units/%.cpp,$1)
hash := \#

.PHONY: FORCE
$(call unit_files,$(units)): $(BUILD)/units/%.cpp: FORCE
	$(call record,$(foreach source,$(patsubst $*:%,%,$(filter $*:%,$(members))),\n$(hash)include "$(source)"))
