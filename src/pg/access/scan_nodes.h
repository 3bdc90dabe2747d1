// Walks the executor's nodes for the scan of one table, which may have partitions.
#pragma once

#include "pg/server.h"

namespace pg {

inline void visit_scan_nodes(Plan* plan, FunctionRef<void(Plan*)> visit) {
  check_stack_depth();
  visit(plan);
  const List* children = IsA(plan, Append)        ? as<Append>(plan)->appendplans
                         : IsA(plan, MergeAppend) ? as<MergeAppend>(plan)->mergeplans
                                                  : NIL;
  for (Plan* child : each<Plan>(children)) visit_scan_nodes(child, visit);
  if ((IsA(plan, Result) || IsA(plan, Sort)) && plan->lefttree != nullptr) visit_scan_nodes(plan->lefttree, visit);
}

}  // namespace pg
