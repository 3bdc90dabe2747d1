// The commonest correlated subquery: an aggregate over the rows whose keys equal values from outside.
#pragma once

#include "ir/builder.h"

namespace optimizer {

struct KeyedAggregate {
  Vec<Rel> above;  // The projections and filters on the aggregate's result, outermost first.
  Rel aggregate;
  Rel source;             // The aggregate's input, without its correlated filters.
  ScalarRef correlation;  // The correlated filters, all of the form `key = outer value`.
  ColumnSet keys;         // The columns of `source` in those equalities.
};

// Recognises a subquery of this form that is correlated with the columns `outer`. Empty for any other subquery, and if
// the source is fallible, as it will see every key's rows.
std::optional<KeyedAggregate> take_apart_keyed_aggregate(Builder& build, Rel subquery, const ColumnSet& outer);

// peel() advances `rel` past the projections and filters at its top, and returns them, outermost first. wrap() puts
// them back, on top of another tree.
Vec<Rel> peel(Rel& rel);
Rel wrap(Builder& build, Span<Rel> peeled, Rel rel);

Aggregate with_further_keys(Aggregate aggregate, const ColumnSet& keys);

// Avoids the "count bug" of Kim's unnesting: a left join gives nulls to an outer row without a group, but the count of
// no rows is zero. Gives each call that returns zero for no rows a new column, and returns the projection that computes
// the old column as `coalesce(new, 0)`. Empty if some call's result for no rows is unknown.
std::optional<Vec<Item>> repair_for_no_rows(Builder& build, Aggregate& aggregate);

}  // namespace optimizer
