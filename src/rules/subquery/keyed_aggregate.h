// The commonest correlated subquery: an aggregate over the rows whose keys equal values from outside.
#pragma once

#include "ir/builder.h"

namespace optimizer {

struct KeyedAggregate {
  Vec<Rel> above;  // The projections and filters on the aggregate's result, outermost first.
  Rel aggregate;
  Rel source;  // The aggregate's input, without its correlated filters.
  ScalarRef correlation;
  ColumnSet keys;
};

// Nothing unless the source's other filters are infallible, as they will see every key's rows.
std::optional<KeyedAggregate> take_apart_keyed_aggregate(Builder& build, Rel subquery, const ColumnSet& outer);

// Moves past the projections and filters at the top of a tree, and returns them, outermost first.
Vec<Rel> peel(Rel& rel);
Rel wrap(Builder& build, Span<Rel> peeled, Rel rel);

Aggregate with_further_keys(Aggregate aggregate, const ColumnSet& keys);

// An outer row without a group gets nulls from a left join, where the aggregate of no rows may be something else: Kim's
// "count bug". This renames the calls for which it is, and returns the projection that puts them right. Nothing if a
// call's value for no rows is unknown.
std::optional<Vec<Item>> repair_for_no_rows(Builder& build, Aggregate& aggregate);

}  // namespace optimizer
