// A live view's definition, taken apart for incremental maintenance.
//
// For each group, the ledger (ledger.h) stores the keys and some *states*, and the view's row is a function of those.
// The states are what the view's aggregates need to survive a delete: `avg(x)` is a sum and a count, and every group
// counts its rows, so that it knows when to vanish. A view without grouping has no states, and its outputs serve as
// keys.
#pragma once

#include "algebra/block.h"
#include "pg/catalog/statement.h"
#include "pg/views/log_triggers.h"

namespace pg::live {

struct State {
  enum class Kind : std::uint8_t {
    count,
    sum,  // Of integers or `numeric`, where subtraction undoes addition.
    min,
    max,
    distinct_count,
    // Bounds on the scales of a `numeric` that is summed or grouped by. A sum has the largest scale of its terms, so
    // taking 0.25 from 1.25 must give 1, and 1.00 only if the other terms have that scale. The two come as a pair.
    least_scale,
    greatest_scale,
    opaque,  // Any other aggregate. Its group is computed from the tables again after each change.
  };

  Kind kind;
  ScalarRef call;      // The aggregate that computes it from the tables.
  ScalarRef argument;  // What one row contributes, which is null where the row does not count.
  ColumnId column;
  std::size_t count = 0;  // For a sum, a min or a max: the position of the state that counts its arguments.
};

struct Model {
  // `definition` is a translated one. Nothing else is valid if `refusal` is then set.
  Model(Statement& statement, Rel definition);

  ir::Block block;
  Vec<ir::Item> keys;  // Each has a column of its own, and a value over the members of the block.
  Vec<State> states;   // The first counts the rows.
  // The view's columns, and the test of whether a group has a row there, over the columns of the keys and states.
  Vec<ScalarRef> outputs;
  ScalarRef having;
  const char* refusal = nullptr;  // If set, why the view cannot be maintained.

  bool is_grouped() const { return block.is_grouped(); }
  // Those of the keys, and then those of the states.
  Vec<ColumnId> columns() const;
  Vec<LoggedTable> tables() const;
  // A hash of what the log and the ledger store, which must not have changed since they were written.
  std::uint64_t layout(const ir::Builder& build) const;
};

}  // namespace pg::live
