// Per-query overrides, which send a query to the stock planner or disable rules for it. They are stored in the table
// `optimizer.override_list`, and each connection caches a copy.
#pragma once

#include "pg/server.h"
#include "rule_api/registry.h"

namespace pg {

struct Override {
  bool use_stock = false;
  ir::RuleMask disabled;
};

// Registers the invalidation callbacks that keep the cached copy current. Called once, when the library is loaded.
void watch_overrides();

// Returns the override that matches the query's id or shape. If none does, the result changes nothing.
Override find_override(const Query* query);

// Sends an invalidation, so that after commit every connection to this database rereads the table and drops its cached
// plans.
void announce_changed_overrides();

}  // namespace pg
