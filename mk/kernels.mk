# `make bench-kernels`. The kernels need neither a server nor the rest of the core.

include mk/flags.mk

sources := bench/kernels.cpp $(wildcard src/batch/*.cpp)

.PHONY: run
run: $(BUILD)/kernels
	$< $(if $(FILES),--benchmark_filter='$(FILES)')

$(BUILD)/kernels: $(sources) $(wildcard src/batch/*.h)
	@mkdir -p $(@D)
	$(CXX) $(core_flags) $(sources) -lbenchmark_main -lbenchmark -pthread -o $@
