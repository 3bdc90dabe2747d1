// An aggregate over a join, taken apart for the rules that aggregate some of the join's inputs first.
#pragma once

#include "join_graph/join_graph.h"

namespace optimizer {

struct GroupedJoin {
  Aggregate aggregate;  // Its calls read the join's columns directly.
  Vec<Item> keys;       // The keys that are computed between the join and the aggregate.
  FlatJoin join;

  // The columns among `own` that anything but the calls reads, once the predicates within `own` have been tested.
  // Nothing if grouping by them could lose a difference that one of those readers would see.
  std::optional<ColumnSet> columns_to_keep(const Builder& build, const ColumnSet& own) const;
};

// Nothing if anything in it is volatile. An input that is no join is its own only member.
std::optional<GroupedJoin> take_apart_grouped_join(Builder& build, Rel aggregate);

}  // namespace optimizer
