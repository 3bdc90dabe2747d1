// Converts between SQL text and the star of a lattice: a fact table joined to dimension tables by their unique keys.
#pragma once

#include "pg/catalog/statement.h"
#include "views/star.h"

namespace pg {

// Parses a query that joins a star. The scans in the result have all their tables' columns. Raises an error if the
// query is not a star.
ir::views::Star parse_star(Statement& statement, const char* text);

// Writes SQL text for a star's joins and for expressions over its columns.
class StarWriter {
 public:
  explicit StarWriter(const ir::views::Star& star);

  const char* expression(ScalarRef scalar) const;
  const char* fact_table() const { return table(0); }

  // Returns a FROM clause that joins the star. `sampling`, such as a TABLESAMPLE clause, is inserted after the fact
  // table.
  const char* from_clause(const char* sampling = "") const;

 private:
  const char* table(std::size_t index) const;

  const ir::views::Star& star_;
  List* aliases_;
  List* context_;
};

}  // namespace pg
