// What the emitters of the batch operators share. pg/batch/plans.h describes the nodes.
#pragma once

#include "pg/batch/plans.h"
#include "pg/emit/emitter.h"

namespace pg {

// The expressions of a batch operator other than its outputs. See batch::Part.
struct BatchExpressions {
  List* conditions = NIL;
  List* hash_clauses = NIL;
  List* group_keys = NIL;
};

// Completes a CustomScan whose target list holds the operator's outputs.
Emitted finish_batch_node(Emitted node, const CustomScanMethods& methods, const BatchExpressions& expressions);

// Replaces each Seq Scan of a table's plan that a Batch Scan can stand in for.
Plan* with_batch_scans(const Emitter& emitter, Plan* plan);

}  // namespace pg
