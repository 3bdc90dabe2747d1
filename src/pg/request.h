// A request to plan one statement: the arguments of the planner hook, without the query text.
#pragma once

#include "pg/server.h"

namespace pg {

struct Request {
  Query* query;
  int cursor_options = 0;                // CURSOR_OPT_* bits.
  ParamListInfo bound_params = nullptr;  // The parameter values for a custom plan. Null for a generic plan.
};

}  // namespace pg
