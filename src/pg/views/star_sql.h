// Between a lattice's star and SQL text.
#pragma once

#include "pg/catalog/statement.h"
#include "views/star.h"

namespace pg {

// Its scans have all the tables' columns. Raises an error unless the text is a star.
ir::views::Star parse_star(Statement& statement, const char* text);

class StarWriter {
 public:
  explicit StarWriter(const ir::views::Star& star);

  const char* expression(ScalarRef scalar) const;
  const char* fact_table() const { return table(0); }

  // `sampling` follows the fact table.
  const char* from_clause(const char* sampling = "") const;

 private:
  const char* table(std::size_t index) const;

  const ir::views::Star& star_;
  List* aliases_;
  List* context_;
};

}  // namespace pg
