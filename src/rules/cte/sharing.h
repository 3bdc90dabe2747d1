// Helpers for the rules that create or change CTEs.
#pragma once

#include "base/function_ref.h"
#include "base/hash_map.h"
#include "rule_api/rule.h"

namespace optimizer {

// Rows that a rule computes once, as a CTE of its own, for several readers.
class SharedRows {
 public:
  // The rows must be uncorrelated. The CTE stores a copy of `rows`, so a reader may use the original column ids.
  SharedRows(RuleContext& context, Rel rows, const char* name);

  // A scan of the CTE. Each item gives a column for the scan to return, and the column of `rows` that it reads.
  Rel read(Span<Item> columns) const;
  Rel read_as_original() const;

  // Puts the CTE's With operator on top of `readers`, a tree that contains every scan of the CTE.
  Rel around(Rel readers) const;

 private:
  Builder& build_;
  Vec<ColumnId> original_;
  With with_;
  Rel producer_;
};

// The uncorrelated, non-volatile aggregates of a statement's body and subqueries, outermost first and each once. They
// may read the statement's top-level CTEs. Aggregates below any other With or RecursiveUnion are left out, as they may
// read a CTE that is out of scope at the top.
Vec<Rel> find_aggregates(Rel output);

// The statement with the CTEs of `shared` defined, and each subtree that is a key of `readers` replaced by its value.
Rel with_shared_rows(Builder& build, Rel output, Span<SharedRows> shared, const HashMap<Rel, Rel>& readers);

// Puts a barrier below each fallible projection in a CTE's definition. A reader's filter on such a column takes the
// fallible expression along when it is pushed down, and must not pass the CTE's own filters, which may be its guard.
Rel with_guarded_outputs(Builder& build, Rel producer);

// How many scans of the CTE the tree has, its subqueries included.
int count_readers(Rel rel, const Cte* cte);

// A condition, over the columns of a With's first input, that each stored row meets if a reader's filter passes it.
ScalarRef rows_wanted_of(Builder& build, Rel with);

}  // namespace optimizer
