// A view's definition, restated over the columns of a query block under one alignment of their tables.
#pragma once

#include "algebra/alignment.h"
#include "algebra/premises.h"
#include "views/verdict.h"

namespace optimizer::views {

struct AlignedView {
  Pairing paired;     // For each table of the view, the query's member. Null for a table that only the view joins.
  ColumnSet covered;  // The columns of the paired members.
  // The paired members in the view's order, with the attributes that only the view reads and with the view's own ON
  // conditions, which read no other table. The rows that the view lacks are computed from these.
  Vec<BlockMember> tables;
  Vec<ScalarRef> required;  // Predicates that the query must imply, or else the view lacks some of the query's rows.
  Vec<ScalarRef> known;     // Predicates that hold for every row of the view that the query can use.
  ColumnSet not_null;
  // One entry for each table that the view joins left and the query joins inner: the columns of that table that are
  // null only in null-extended rows, and so can filter those rows out.
  Vec<ColumnSet> markers;
  Vec<ScalarRef> keys;
  Vec<ScalarRef> having;
  Vec<ScalarRef> outputs;
};

// Refuses a view whose extra joins may lose or repeat rows, or whose outer joins do not fit the query's. `premises` are
// the query's.
std::variant<AlignedView, Refusal> restate_view(Builder& build, const Block& view, const Block& query,
                                                const Premises& premises, const Alignment& alignment);

}  // namespace optimizer::views
