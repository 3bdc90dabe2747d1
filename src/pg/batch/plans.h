// The plan nodes of the batch operators: what the emitters put into a CustomScan for each. See node.h for the layout.
#pragma once

#include "pg/execute/custom_node.h"

namespace pg::batch {

// Reads a heap table. Its expressions refer to the table.
extern const CustomScanMethods scan_methods;
// Filters and projects the rows of its outer plan.
extern const CustomScanMethods compute_methods;
// Joins its outer plan, the probe side, with its inner plan, the build side.
extern const CustomScanMethods hash_join_methods;
// Groups its outer plan's rows. Each output is an Aggref or a column of the input.
extern const CustomScanMethods aggregate_methods;
// Drops rows of its outer plan that cannot be among the first by its one key. Its conditions are the LIMIT and OFFSET.
extern const CustomScanMethods top_rows_methods;

inline const std::array all_methods{&scan_methods, &compute_methods, &hash_join_methods, &aggregate_methods,
                                    &top_rows_methods};

inline bool is_batch_plan(const Plan* plan) {
  return IsA(plan, CustomScan) && ir::contains(all_methods, as<CustomScan>(plan)->methods);
}

// The lists of `custom_exprs`.
enum class Part : std::uint8_t {
  outputs,       // `custom_scan_tlist` again, where the server looks for the Params that a node depends on.
  conditions,    // A filter, or the residual condition of a join.
  hash_clauses,  // A join's equalities, each with the probe side's operand first.
  group_keys,
};

struct HashJoinSettings {
  ir::JoinKind kind;
  bool builds_left;      // The build side is the left input of `kind`.
  bool is_build_unique;  // No probe row has two matches.
  bool probes_first;     // Read a probe row before building, as there may be none.
  double probe_rows;     // Estimated.
};

struct TopRowsSettings {
  Oid sort_operator;
  bool nulls_first;
};

// The aggregate's `custom_private` has a second member, the list of its keys' equality operators.
struct AggregateSettings {
  AggSplit split;
};

}  // namespace pg::batch
