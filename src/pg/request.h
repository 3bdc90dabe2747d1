// A request to plan one statement: the arguments of the planner hook, without the query text.
#pragma once

#include "pg/server.h"

namespace pg {

// The rows that an execution has found in a relation. `shape` is that of its ir::RelationKey.
struct ObservedRows {
  uint64 shape = 0;
  double rows = 0;
};

struct Request {
  Query* query;
  int cursor_options = 0;                // CURSOR_OPT_* bits.
  ParamListInfo bound_params = nullptr;  // The parameter values for a custom plan. Null for a generic plan.
  uint64 variant_class = 0;              // For a variant of a generic plan: a hash of its class, which is never zero.
  Span<ObservedRows> observed{};         // To be used in place of estimates.
  // Hints to plan under, in place of the statement's own and of `use_stock_planner`. Those that cannot be used are
  // dropped without a warning.
  const char* hints = nullptr;
  bool wants_plan_hints = false;  // See Attempt::plan_hints.
};

}  // namespace pg
