// Runs and explains a plan, as the server would for a client.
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

// Both check the user's permissions. A query with placeholders cannot be run.
void execute(const PlannedQuery& query, DestReceiver* destination);
const char* explain(const PlannedQuery& query, ExplainAs style);

}  // namespace pg
