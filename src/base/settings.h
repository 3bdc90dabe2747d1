// The settings that one planning run obeys, with the server's defaults.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/cost_parameters.h"

namespace optimizer {

// The server's `enable_*` switches. What is switched off is used only where nothing else can do the job.
struct EnabledMethods {
  bool nested_loop = true;
  bool hash_join = true;
  bool merge_join = true;
  bool hash_aggregate = true;
  bool sort = true;
  bool incremental_sort = true;
  bool material = true;
  bool memoize = true;
  bool gather_merge = true;
  bool parallel_hash = true;
  bool parallel_append = true;
};

// What this version of the executor can run.
struct ExecutorAbilities {
  bool right_anti_join = true;
  bool right_semi_join = true;
  bool parallel_right_join = true;
};

struct JoinSettings {
  bool reorder = true;
  // The most inputs that each strategy takes on.
  int exhaustive_limit = 3;
  int dp_limit = 20;
  int greedy_limit = 64;
  int reorder_limit = 128;
};

struct Settings {
  CostParameters costs;
  EnabledMethods enabled;
  ExecutorAbilities executor;
  JoinSettings joins;
  int max_workers = 0;  // Per Gather. Zero when this statement may not run in parallel.
  double recursive_worktable_factor = 10.0;
  bool limits_effort = false;  // Optional rules fire only where the plan is expensive enough to repay them.
  bool sampling = true;
  bool materialized_views = true;
  double timeout_ms = 0;  // Zero for none.
  std::size_t memory_limit_bytes = SIZE_MAX;
};

}  // namespace optimizer
