// The server's side of an ir::Generator: a source of rows that is not a table.
#pragma once

#include "pg/access/stock_plan.h"

namespace pg {

// Either a function in FROM, XMLTABLE, JSON_TABLE or a transition table (`entry` is set), or a query block that the
// stock planner plans (`block` is set).
struct ServerGenerator : ir::Generator {
  const RangeTblEntry* entry = nullptr;
  Node* shell = nullptr;  // The shell of the entry's functions or table function, with slots for the arguments.
  const Query* block = nullptr;
  StockPlan* planned_block = nullptr;
};

inline const ServerGenerator& server_generator(const ir::Generator* generator) {
  return *static_cast<const ServerGenerator*>(generator);
}

}  // namespace pg
