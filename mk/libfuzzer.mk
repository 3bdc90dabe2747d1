# `make libfuzzer`. Only clang has libFuzzer, so each parser and the little that it needs are compiled apart.

DURATION ?= 600
PARSERS ?= program_text hints

folder := $(BUILD)/libfuzzer

program_text_seed := rule A; rules A, B -- c\nrepeat { order top_down limit 3 group { class x; converters \
  common_subexpressions } /* c */ limit none }
hints_seed := SELECT $$a$$;$$a$$ /*+ Leading(((a b) "C")) NoHashJoin(a b\#2) IndexScan(a i) Rows(a b *2) \
  Parallel(a 2 hard) Set(x y) NoRule(R) Plan(Rule(R) AdaptiveJoin(\#5 left Gather(\#2 ParallelSeqScan(a@2 \
  BitmapScan(p i))) Filter(Values(v) InitPlan(hashed Scan(b))))) */; -- c

.PHONY: run $(PARSERS)
run: $(PARSERS)

$(PARSERS): %: $(folder)/%
	@mkdir -p $<-corpus
	@printf '%b\n' '$($*_seed)' >$<-corpus/seed
	$< -max_total_time=$(DURATION) -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix=$<- $<-corpus

$(folder)/program_text: src/hep/program_text.cpp src/hep/program.cpp src/rule_api/registry.cpp \
  $(wildcard src/hep/program*.h src/rule_api/*.h)
$(folder)/hints: $(addprefix src/hints/,comments.cpp conflicts.cpp hint.cpp outline.cpp syntax.cpp) src/base/arena.cpp \
  $(wildcard src/hints/*.h)

$(folder)/%: test/stress/%_fuzzer.cpp
	@mkdir -p $(@D)
	clang++ -Isrc -std=c++20 -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	  $(filter %.cpp,$^) -o $@
