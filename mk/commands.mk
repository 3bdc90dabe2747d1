# The commands of docs/testing.md and docs/benchmarks.md. Each installs what it lacks, then builds for its own server.

commands := demo test test-all-versions test-cassert test-sanitizers test-neighbours check-corpora fuzz plant-bugs \
  find-losses sqlsmith libfuzzer soak bench bench-kernels charts calibrate psql docs check-docs dist deb \
  check-packages lint format
.PHONY: $(commands)

PYTHON ?= tools/python.sh
VERSIONS ?= pg_config conda-15 conda-16 conda-17 conda-18
python = exec $(PYTHON) -B -m

# A server is a pg_config, conda-N for conda-forge's version N, or cassert. $(call server,DEFAULT) gives the chosen one.
server = $(or $(SERVER),$(PG_CONFIG),$1)
setup = tools/setup.sh build $(if $1,client) $2 $(if $(filter pg_config,$1),server) $(filter cassert,$1)
option = $(if $2,--$1='$2')
switch = $(if $(filter 1,$2),--$1)

demo:
	@$(call setup,$(call server,pg_config))
	+@$(python) demo --server='$(call server,pg_config)'

# How many suites run at once. One suite, or one job, stays in pytest's own process.
comma := ,
JOBS ?= $(if $(filter 1,$(words $(subst $(comma), ,$(SUITES)))),1,$(shell nproc))
test_options = --build='$(BUILD)' $(call option,suites,$(SUITES)) $(call option,files,$(FILES)) \
  $(call switch,accept,$(ACCEPT)) $(call option,numprocesses,$(filter-out 1,$(JOBS))) --maxprocesses=8

test:
	@$(call setup,$(call server,pg_config),test pytest)
	+@$(python) pytest --servers='$(call server,pg_config)' $(test_options)

test-all-versions:
	@$(call setup,$(VERSIONS),test pytest)
	+@$(python) pytest --servers='$(VERSIONS)' $(test_options)

# $(call checked,VARIABLES) runs the tests, the differential tester and, if CORPORA is set, the corpora.
checked = $(MAKE) --no-print-directory --keep-going test fuzz $(if $(CORPORA),check-corpora) \
  SEED=$(or $(SEED),1) QUERIES=$(or $(QUERIES),5000) $1

test-cassert:
	+@$(call checked,SERVER=cassert)

# Debian's server hangs as it starts under AddressSanitizer.
test-sanitizers:
	+@$(call checked,SERVER=$(call server,conda-18) BUILD=$(BUILD)-asan \
	  EXTRA_CXXFLAGS='-O1 -fsanitize=address -fsanitize=undefined  -fno-sanitize-recover=all')

test-neighbours:
	+@$(MAKE) --no-print-directory test SERVER=$(call server,conda-18+pgvector+postgis) SUITES=neighbours,sharding

check-corpora:
	@$(call setup,$(call server,conda-18),pytest)
	+@$(python) test.corpora --server='$(call server,conda-18)' --build='$(BUILD)' $(call option,corpora,$(CORPORA)) \
	  $(call option,suites,$(SUITES)) $(call option,files,$(FILES)) $(call switch,quick,$(QUICK)) \
	  $(call option,seed,$(SEED)) $(call option,scale,$(SCALE)) $(call switch,keep,$(KEEP))

fuzz:
	@$(call setup,$(call server,conda-18))
	+@$(python) test.fuzz --server='$(call server,conda-18)' --build='$(BUILD)' $(call option,seed,$(SEED)) \
	  $(call option,queries,$(QUERIES)) $(call option,faults,$(FAULTS)) $(call switch,no-shrink,$(NO_SHRINK)) \
	  $(call option,release,$(RELEASE)) $(call option,batches,$(BATCHES)) $(call option,writes,$(WRITES)) \
	  $(call option,hints,$(HINTS))

find-losses:
	@$(call setup,$(call server,conda-18))
	+@$(python) test.losses --server='$(call server,conda-18)' --build='$(BUILD)' $(call option,seed,$(SEED)) \
	  $(call option,queries,$(QUERIES)) $(call switch,no-shrink,$(NO_SHRINK)) $(call option,release,$(RELEASE)) \
	  $(call option,suites,$(SUITES)) $(call option,corpora,$(CORPORA)) $(call option,files,$(FILES)) \
	  $(call switch,quick,$(QUICK)) $(call option,writes,$(WRITES))

plant-bugs:
	@$(call setup,$(call server,conda-18))
	@$(python) test.fuzz.planted --server='$(call server,conda-18)' $(call option,files,$(FILES)) \
	  $(call option,queries,$(QUERIES))

libfuzzer:
	@$(call setup,,libfuzzer)
	+@$(MAKE) --no-print-directory -f mk/libfuzzer.mk BUILD='$(BUILD)'

sqlsmith:
	@$(call setup,$(call server,conda-18),sqlsmith)
	+@$(python) test.stress.sqlsmith --server='$(call server,conda-18)' --build='$(BUILD)' \
	  $(call option,corpora,$(CORPORA)) $(call option,seed,$(SEED)) $(call option,queries,$(QUERIES))

soak:
	@$(call setup,$(call server,conda-18))
	+@$(python) test.stress.soak --server='$(call server,conda-18)' $(call option,suites,$(SUITES)) \
	  $(call option,files,$(FILES)) $(call option,queries,$(QUERIES)) $(call option,seconds,$(DURATION))

dist deb check-packages:
	@$(if $(filter dist,$@),tools/setup.sh client,$(call setup,pg_config,deb))
	+@$(python) tools.packages $@ --build='$(BUILD)'

workload_options = --server='$(call server,$1)' $(call option,workload,$(WORKLOAD)) $(call option,scale,$(SCALE)) \
  $(call switch,keep,$(KEEP))

bench:
	@$(call setup,$(call server,conda-18))
	+@$(python) bench $(call workload_options,conda-18) --build='$(BUILD)' $(call option,queries,$(QUERIES)) \
	  $(call switch,rows-only,$(ROWS_ONLY)) $(call option,seeds,$(SEEDS)) $(call option,stop,$(STOP)) \
	  $(call option,json,$(JSON)) $(call option,corpora,$(CORPORA)) $(call switch,plan-only,$(PLAN_ONLY)) \
	  $(call switch,untuned,$(UNTUNED)) $(call option,without,$(WITHOUT)) $(call switch,duckdb,$(DUCKDB)) \
	  $(call switch,updated,$(UPDATED)) $(call option,duration,$(DURATION)) $(call switch,autopilot,$(AUTOPILOT)) $(call switch,pinned,$(PINNED))

bench-kernels:
	@$(call setup,,benchmark)
	+@$(MAKE) --no-print-directory -f mk/kernels.mk BUILD='$(BUILD)'

charts:
	@tools/setup.sh client
	@$(python) bench.charts --build='$(BUILD)'

calibrate:
	@$(call setup,$(call server,conda-18))
	+@$(python) bench.calibrate --server='$(call server,conda-18)'

psql:
	@$(call setup,$(call server,pg_config))
	+@$(python) bench.shell $(call workload_options,pg_config)

docs check-docs:
	@$(call setup,$(call server,pg_config))
	+@$(python) tools.rule_docs --server='$(call server,pg_config)' $(if $(filter check-docs,$@),--check)

lint format:
	@$(call setup,$(call server,pg_config),lint pytest)
	+@$(MAKE) --no-print-directory -f mk/lint.mk BUILD='$(BUILD)' $@
