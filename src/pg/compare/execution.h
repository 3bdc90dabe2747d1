// Executes or explains a plan that we already have, as the server would for a client.
#pragma once

#include "pg/support/parse.h"

extern "C" {
#include "tcop/dest.h"
}

namespace pg {

struct PlannedQuery {
  const char* text;
  GenericQuery parsed;
  PlannedStmt* plan;
};

enum class ExplainAs : std::uint8_t { text, text_without_costs, json, json_after_a_run };

// `execute` sends the plan's rows to `destination`, and `explain` returns its EXPLAIN output. Both check the user's
// permissions. A query with placeholders can be explained but not run.
void execute(const PlannedQuery& query, DestReceiver* destination);
const char* explain(const PlannedQuery& query, ExplainAs style);

}  // namespace pg
