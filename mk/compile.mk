# Compiles and links, out of tree. Only src/pg/ sees server headers; the rest is built once for every server.

include mk/server.mk
include mk/flags.mk
include mk/units.mk

MAKEFLAGS += --no-builtin-rules --output-sync=target
.DELETE_ON_ERROR:

core_objects := $(core_units:%=$(BUILD)/core/%.o)
server_objects := $(server_units:%=$(server_build)/%.o)
unit_objects := $(test_units:%=$(BUILD)/core/%.o)

CCACHE ?= $(shell command -v ccache)
export CCACHE_SLOPPINESS := pch_defines,time_macros,include_file_mtime,include_file_ctime
precompiled := $(BUILD)/core/precompiled.h
announce = $(if $(V),,@echo '$1';)

# Only the extra sources see their own headers, so that the other objects serve with and without them.
extra_includes = $(if $(filter $(EXTRA_SOURCES:%=%/%),$*),$(EXTRA_SOURCES:%=-I%))
LIBRARY ?= $(server_build)/optimizer.so

define compile
@mkdir -p $(@D)
$(call announce,compile $*) $(CCACHE) $(CXX) $1 $(extra_includes) -include $(precompiled) -fpch-preprocess -MMD -MP -c $< -o $@
endef

.PHONY: library core unit-tests
library: $(LIBRARY)
	@:
core: $(core_objects)
	@:
unit-tests: $(BUILD)/unit/run
	@:

# Objects are linked directly: rules register themselves, so an archive would leave them all out.
$(LIBRARY): $(core_objects) $(server_objects) $(LIBRARY).objects
	$(call announce,link $@) $(CXX) $(core_flags) -shared $(filter %.o,$^) -o $@

$(BUILD)/unit/run: $(core_objects) $(unit_objects) $(BUILD)/unit/objects
	$(call announce,link $@) $(CXX) $(core_flags) $(filter %.o,$^) -lgtest_main -lgtest -pthread -o $@

$(precompiled): mk/precompiled.h
	@mkdir -p $(@D); cp $< $@

$(precompiled).gch: $(precompiled) $(BUILD)/core/flags
	$(call announce,precompile $<) $(CCACHE) $(CXX) $(core_flags) -x c++-header -MMD -MP -MF $@.d -c $< -o $@

$(core_objects) $(server_objects) $(unit_objects): $(precompiled).gch

$(core_objects) $(unit_objects): $(BUILD)/core/%.o: $(BUILD)/units/%.cpp $(BUILD)/core/flags
	$(call compile,$(core_flags))

$(server_objects): $(server_build)/%.o: $(BUILD)/units/%.cpp $(server_build)/flags
	$(call compile,$(server_flags))

# The assembler includes the report's page, out of sight of -MMD.
$(filter $(server_build)/src/pg/report/%,$(server_objects)): $(wildcard src/pg/report/assets/*)

$(BUILD)/core/flags: FORCE
	$(call record,$(CXX) $(core_flags))

$(server_build)/flags: FORCE
	$(call record,$(CXX) $(server_flags))

$(LIBRARY).objects: FORCE
	$(call record,$(core_objects) $(server_objects))

$(BUILD)/unit/objects: FORCE
	$(call record,$(core_objects) $(unit_objects))

-include $(precompiled).gch.d $(patsubst %.o,%.d,$(core_objects) $(server_objects) $(unit_objects))
