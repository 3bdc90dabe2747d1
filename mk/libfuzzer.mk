# `make libfuzzer`. Only clang has libFuzzer, so the parser and the little that it needs are compiled apart.

DURATION ?= 600

folder := $(BUILD)/libfuzzer
sources := test/stress/program_text_fuzzer.cpp src/hep/program_text.cpp src/hep/program.cpp src/rule_api/registry.cpp

.PHONY: run
run: $(folder)/program_text
	@mkdir -p $(folder)/corpus
	@echo 'rule A; rules A, B -- c' >$(folder)/corpus/seed
	@echo 'repeat { order top_down limit 3 group { class x; converters common_subexpressions } /* c */ limit none }' \
	  >>$(folder)/corpus/seed
	$< -max_total_time=$(DURATION) -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix=$(folder)/ \
	  $(folder)/corpus

$(folder)/program_text: $(sources) $(wildcard src/hep/program*.h src/rule_api/*.h)
	@mkdir -p $(@D)
	clang++ -Isrc -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $(sources) -o $@
