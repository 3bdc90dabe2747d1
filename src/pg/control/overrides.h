// What the table `optimizer.override_list` asks for single queries. Each connection keeps a copy of it.
#pragma once

#include "pg/server.h"
#include "rule_api/registry.h"

namespace pg {

struct Override {
  bool use_stock = false;
  ir::RuleMask disabled;
};

void watch_overrides();

// One that asks for nothing, if the query has none.
Override find_override(const Query* query);

// On commit, every connection to this database reads the table again and drops its cached plans.
void announce_changed_overrides();

}  // namespace pg
