// The inputs of a node of a finished plan.
#pragma once

#include "pg/server.h"

namespace pg {

// Leaves out a custom scan's own plans, and the bitmaps that a BitmapAnd or BitmapOr combines.
inline List* inputs_of(const Plan* plan) {
  switch (nodeTag(plan)) {
    case T_Append: return as<Append>(plan)->appendplans;
    case T_MergeAppend: return as<MergeAppend>(plan)->mergeplans;
    case T_SubqueryScan: return list_make1(as<SubqueryScan>(plan)->subplan);
    default: break;
  }
  List* inputs = NIL;
  for (Plan* input : {plan->lefttree, plan->righttree}) inputs = input == nullptr ? inputs : lappend(inputs, input);
  return inputs;
}

}  // namespace pg
