// Computes an aggregate from ordinary aggregates over parts of its rows: a count as a sum of counts, and so on.
//
// Unlike a partial aggregate's states, such results can be multiplied, and other rules can work on their aggregates.
#pragma once

#include "base/function_ref.h"
#include "ir/builder.h"

namespace optimizer {

// Exact counts, sums and averages, and MIN and MAX. Not with DISTINCT or ORDER BY.
bool can_roll_up(ScalarRef call);

bool is_extreme(ScalarRef call);
bool ignores_duplicates(ScalarRef call);

// Whether rows in which all of `columns` are null make no difference to it.
bool ignores_null_rows(ScalarRef call, const ColumnSet& columns);

// The call over only those of its rows that pass the predicate.
ScalarRef restricted(Builder& build, ScalarRef call, ScalarRef predicate);

// What a call that can be rolled up returns for a group of one row.
ScalarRef over_one_row(Builder& build, ScalarRef call);

// The column that holds the call's result, which is added to the aggregate unless it is there.
ScalarRef result_of(Builder& build, Aggregate& aggregate, ScalarRef call);

// The upper aggregate, and the projection that finishes its results.
class RollUp {
 public:
  // Takes over everything but the calls.
  RollUp(Builder& build, const Aggregate& original);

  // `part` gives a simpler call's result for one part. If there is a `weight`, each part counts that many times.
  void add(const Item& call, FunctionRef<ScalarRef(ScalarRef)> part, ScalarRef weight = nullptr);

  // For a call that the upper aggregate can compute as it is, or a column that it can carry.
  void keep(const Item& call) { upper_.calls.push_back(call); }
  void carry(const Item& call, ScalarRef result);

  Rel over(Rel parts) const;

 private:
  ScalarRef total(ScalarRef part, ScalarRef weight, const Type* type);
  void finish(const Item& call, ScalarRef result);

  Builder& build_;
  Aggregate upper_;
  Vec<Item> results_;
};

}  // namespace optimizer
