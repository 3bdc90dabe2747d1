# Compiler flags, shared by the build and by clang-tidy.

core_flags := -Isrc -iquote . -std=c++20 -O2 -g1 -fPIC -fvisibility=hidden -fwrapv -fno-strict-aliasing -fopenmp-simd \
  -Wall -Wextra -Wno-missing-field-initializers $(if $(filter 1,$(WERROR)),-Werror) $(EXTRA_CXXFLAGS)

# PostgreSQL 15 leaves PGDLLEXPORT empty, which would hide the entry points.
server_flags = $(core_flags) -isystem $(shell $(PG_CONFIG) --includedir-server) \
  -idirafter $(shell $(PG_CONFIG) --includedir) -idirafter src/pg/compat -DOPTIMIZER_VERSION=\"$(extension_version)\" \
  '-DPGDLLEXPORT=__attribute__((visibility("default")))'
