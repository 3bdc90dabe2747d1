// The sources of rows other than tables.
#pragma once

#include "pg/access/stock_plan.h"

namespace pg {

// A function in FROM, XMLTABLE, JSON_TABLE or a transition table; or else a query block that the stock planner plans.
struct ServerGenerator : ir::Generator {
  const RangeTblEntry* entry = nullptr;
  Node* shell = nullptr;  // The entry's functions or table function, with slots for the arguments.
  const Query* block = nullptr;
  StockPlan* planned_block = nullptr;
};

inline const ServerGenerator& server_generator(const ir::Generator* generator) {
  return *static_cast<const ServerGenerator*>(generator);
}

}  // namespace pg
