// What the CustomScans that choose between two plans have in common.
#pragma once

#include "pg/compat/explain.h"
#include "pg/execute/custom_node.h"

extern "C" {
#include "utils/tuplestore.h"
}

namespace pg {

// The start of such a node's state. The plans are the node's `lefttree` and `righttree`, and return the same columns.
struct TwoPlans {
  CustomScanState scan;
  int flags;         // The EXEC_FLAG_* bits with which to start the plans.
  int64 choices[2];  // How often each plan has supplied the rows, for EXPLAIN ANALYZE.

  // Starts the first plan. Starts the second too only if EXPLAIN may show it, as most executions never run it.
  void begin(EState* estate, int executor_flags);
  PlanState* first() const { return scan.ss.ps.lefttree; }
  PlanState* second();
  void end();

  // Shows `choices` in EXPLAIN ANALYZE, under these labels.
  void explain_choices(const char* first_label, const char* second_label, ExplainState* explain) const;
};

}  // namespace pg
