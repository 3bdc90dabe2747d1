// Pairs a view's tables with a block's, and restates the view over the block's columns.
#pragma once

#include "base/function_ref.h"
#include "views/block.h"
#include "views/premises.h"
#include "views/verdict.h"

namespace optimizer::views {

// For each table of the view, the block's member that it stands for. Null for a table that only the view joins.
using Pairing = Vec<const Member*>;

// Visits the ways of pairing as many tables as there are, until `visit` returns true. Only self-joins have several.
void find_pairing(const Block& view, const Block& query, FunctionRef<bool(const Pairing&)> visit);

struct AlignedView {
  Pairing paired;
  ColumnSet covered;  // The columns of those members.
  // The same members, with the further columns that the view reads, and its conditions, which read no other table.
  Vec<Member> completed;
  Vec<ScalarRef> required;  // The block's rows must pass these, or the view lacks some.
  Vec<ScalarRef> known;     // True of the view's rows that the block can use.
  ColumnSet not_null;
  // The block joins some tables inner that the view joins left. For each, the columns that tell a real row of it.
  Vec<ColumnSet> markers;
  Vec<ScalarRef> keys;
  Vec<ScalarRef> having;
  Vec<ScalarRef> outputs;
};

std::variant<AlignedView, Refusal> align(Builder& build, Algebra& algebra, const Block& view, const Block& query,
                                         const Premises& premises, const Pairing& pairing);

}  // namespace optimizer::views
