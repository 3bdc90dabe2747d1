// Finds the trees that can be computed partition by partition, and computes them so.
//
// A tree is colocated if all its tables are partitioned by one scheme, all its joins equate their partition keys, and
// all its groupings include them. Each of its rows then comes from the partitions of a single slice
// (algebra/partitions.h), so the tree is the UNION ALL of its copies over the slices.
#pragma once

#include "algebra/partitions.h"
#include "join_graph/flatten.h"
#include "rule_api/rule.h"

namespace optimizer {

struct Colocation {
  // The columns that hold one column of the partition key.
  struct KeyColumn {
    ColumnSet exact;
    ColumnSet unless_null;  // `exact`, and the columns that an outer join may have set to null, in any slice.
  };

  Vec<Rel> scans;
  Vec<KeyColumn> key;  // Empty if the tree is one scan whose key is of no use.

  // Whether rows of `rel`, which this describes, are in one slice if they agree on `keys`.
  bool keeps_groups_whole(Rel rel, const ColumnSet& keys) const;
};

// Empty if the tree is not colocated, or may not be copied. It may contain a join only under
// `enable_partitionwise_join`, and a grouping only under `enable_partitionwise_aggregate`.
std::optional<Colocation> find_colocation(RuleContext& context, Rel rel);

// A join's inputs in two parts: some that are colocated, and the others.
struct ColocatedInputs {
  Colocation colocation;
  FlatJoin colocated;
  FlatJoin others;
};
// Finds the first set of two or more colocated inputs, and makes it as large as it can be.
std::optional<ColocatedInputs> find_colocated_inputs(RuleContext& context, const FlatJoin& join);

// A copy of a colocated tree for each slice, under the tree's own column ids. Slices that cannot give a row are left
// out. Empty if there is only one slice, so that nothing is gained.
Vec<Rel> slice_by_slice(RuleContext& context, Rel rel, const Colocation& colocation);

// Whether the partitions are large and few enough to repay planning each slice.
bool repays_slicing(RuleContext& context, const Colocation& colocation);

}  // namespace optimizer
