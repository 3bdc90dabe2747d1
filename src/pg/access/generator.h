// The server's side of an ir::Generator: a source of rows that is not a table.
#pragma once

#include "pg/server.h"

namespace pg {

// A function in FROM, XMLTABLE, JSON_TABLE or a transition table. For query blocks, see stock_block.h.
struct ServerGenerator : ir::Generator {
  const RangeTblEntry* entry = nullptr;
  Node* shell = nullptr;  // The shell of the entry's functions or table function, with slots for the arguments.
};

inline const ServerGenerator& server_generator(const ir::Generator* generator) {
  return *static_cast<const ServerGenerator*>(generator);
}

}  // namespace pg
