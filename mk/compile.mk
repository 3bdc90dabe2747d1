# Compiles and links, out of tree. Only src/pg/ sees server headers; the rest is built once for every server.

include mk/server.mk
include mk/flags.mk

MAKEFLAGS += --no-builtin-rules --output-sync=target
.DELETE_ON_ERROR:

sources := $(sort $(shell find src $(wildcard test/unit) -name '*.cpp'))
core_objects := $(patsubst src/%.cpp,$(BUILD)/core/%.o,$(filter-out src/pg/% test/%,$(sources)))
server_objects := $(patsubst src/pg/%.cpp,$(server_build)/%.o,$(filter src/pg/%,$(sources)))
unit_objects := $(patsubst test/unit/%.cpp,$(BUILD)/unit/%.o,$(filter test/unit/%,$(sources)))

CCACHE ?= $(shell command -v ccache)
export CCACHE_SLOPPINESS := pch_defines,time_macros,include_file_mtime,include_file_ctime
precompiled := $(BUILD)/core/precompiled.h
announce = $(if $(V),,@echo '$1';)

# $(call record,TEXT) rewrites the target only when TEXT changes, so that new flags or a deleted source rebuild.
record = @mkdir -p $(@D); text='$(subst ','\'',$1)'; [ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" >$@

define compile
@mkdir -p $(@D)
$(call announce,compile $<) $(CCACHE) $(CXX) $1 -include $(precompiled) -fpch-preprocess -MMD -MP -c $< -o $@
endef

.PHONY: FORCE library core unit-tests
library: $(server_build)/optimizer.so
	@:
core: $(core_objects)
	@:
unit-tests: $(BUILD)/unit/run
	@:

# Objects are linked directly: rules register themselves, so an archive would leave them all out.
$(server_build)/optimizer.so: $(core_objects) $(server_objects) $(server_build)/objects
	$(call announce,link $@) $(CXX) $(core_flags) -shared $(filter %.o,$^) -o $@

$(BUILD)/unit/run: $(core_objects) $(unit_objects) $(BUILD)/unit/objects
	$(call announce,link $@) $(CXX) $(core_flags) $(filter %.o,$^) -lgtest_main -lgtest -pthread -o $@

$(precompiled): mk/precompiled.h
	@mkdir -p $(@D); cp $< $@

$(precompiled).gch: $(precompiled) $(BUILD)/core/flags
	$(call announce,precompile $<) $(CCACHE) $(CXX) $(core_flags) -x c++-header -MMD -MP -MF $@.d -c $< -o $@

$(core_objects) $(server_objects) $(unit_objects): $(precompiled).gch

$(BUILD)/core/%.o: src/%.cpp $(BUILD)/core/flags
	$(call compile,$(core_flags))

$(BUILD)/unit/%.o: test/unit/%.cpp $(BUILD)/core/flags
	$(call compile,$(core_flags))

$(server_build)/%.o: src/pg/%.cpp $(server_build)/flags
	$(call compile,$(server_flags))

$(server_build)/version.o: optimizer.control
$(server_build)/version.o: private server_flags += $(version_flag)

# The assembler includes the report's page, out of sight of -MMD.
$(server_build)/report/page.o: $(wildcard src/pg/report/assets/*)

$(BUILD)/core/flags: FORCE
	$(call record,$(CXX) $(core_flags))

$(server_build)/flags: FORCE
	$(call record,$(CXX) $(server_flags))

$(server_build)/objects: FORCE
	$(call record,$(core_objects) $(server_objects))

$(BUILD)/unit/objects: FORCE
	$(call record,$(core_objects) $(unit_objects))

-include $(precompiled).gch.d $(patsubst %.o,%.d,$(core_objects) $(server_objects) $(unit_objects))
