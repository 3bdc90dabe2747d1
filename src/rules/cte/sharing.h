// What the rules that make and change CTEs share.
#pragma once

#include "base/function_ref.h"
#include "base/hash_map.h"
#include "rule_api/rule.h"

namespace optimizer {

// Rows that a rule computes once, as a CTE of its own, for several readers.
class SharedRows {
 public:
  // The rows must be uncorrelated. A copy is stored, so their own ids are free for a reader.
  SharedRows(RuleContext& context, Rel rows, const char* name);

  // Returns each item's column, with the value of the original's column that the item names.
  Rel read(Span<Item> columns) const;
  Rel read_as_original() const;

  // The tree that holds all the readers, with the CTE around it.
  Rel around(Rel readers) const;

 private:
  Builder& build_;
  Vec<ColumnId> original_;
  With with_;
  Rel producer_;
};

// The uncorrelated aggregates of a statement's body and subqueries, outermost first and each once.
// They may read the statement's own CTEs. Those under any further CTE are left out, as they may read that one.
Vec<Rel> find_aggregates(Rel output);

// The statement with some of those replaced by their readers.
Rel with_shared_rows(Builder& build, Rel output, Span<SharedRows> shared, const HashMap<Rel, Rel>& readers);

// A CTE's rows, made ready for a reader's filters. One on a fallible output becomes fallible itself, and must not sink
// below the CTE's own filters, which may be its guard.
Rel with_guarded_outputs(Builder& build, Rel producer);

}  // namespace optimizer
