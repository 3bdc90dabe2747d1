// The settings that one planning run obeys, with the server's defaults.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/cost_parameters.h"

namespace optimizer {

namespace hints {
class Guide;
}

// The server's `enable_*` settings. A disabled method is still used where no other can do the job.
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
  bool partitionwise_join = false;
  bool partitionwise_aggregate = false;
};

// What this version of the executor can run.
struct ExecutorAbilities {
  bool right_anti_join = true;
  bool right_semi_join = true;
  bool parallel_right_join = true;
  bool presorted_aggregates = true;
};

struct JoinSettings {
  bool reorder = true;
  // The largest number of inputs for which each strategy of join ordering is used.
  int exhaustive_limit = 3;  // Every order is tried in the memo.
  int dp_limit = 20;         // Dynamic programming.
  int greedy_limit = 64;     // A greedy bushy tree.
  int reorder_limit = 128;   // A left-deep tree. Larger joins keep their written order.
};

struct Settings {
  CostParameters costs;
  EnabledMethods enabled;
  ExecutorAbilities executor;
  JoinSettings joins;
  int max_workers = 0;  // Per Gather. Zero when this statement may not run in parallel.
  double recursive_worktable_factor = 10.0;
  bool limits_effort = false;  // Fire optional rules only where the plan is expensive enough to repay them.
  bool sampling = true;        // Estimates may read a sample of a table's rows.
  bool adaptive = true;        // Plans may change course while they run.
  bool batch = false;          // Plans may use the batch operators, which only a real server has.
  bool materialized_views = true;
  double timeout_ms = 0;  // Zero for none.
  std::size_t memory_limit_bytes = SIZE_MAX;
  hints::Guide* guide = nullptr;  // Null unless the statement has hints.
};

}  // namespace optimizer
