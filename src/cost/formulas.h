// What the executor's algorithms cost, from plain numbers. The memo and the join enumerators share these.
//
// They are in the server's units and follow its settings. They differ from its own formulas mainly in charging a hash
// table more as it outgrows the processor's caches, which the stock planner treats as free.
#pragma once

#include "base/settings.h"
#include "physical/required.h"

namespace optimizer {

struct Size {
  double rows;  // Per process.
  double width;
};

struct KeyShape {
  double distinct;
  double weight;  // Of comparing or hashing one, where an integer has 1.
};

struct HashJoinShape {
  Size probe;
  Size build;
  double output_rows;
  double keys = 1;
  double processes = 1;  // That build one table together, each from `build`.
};

class Formulas {
 public:
  explicit Formulas(const CostSettings& costs) : costs_(costs) {}

  // `startup` is the build, and the rest is the probing.
  Cost hash_join(const HashJoinShape& join) const;
  bool hash_table_fits(Size entries, double processes = 1) const;

  // The loop's own work, without its inputs or its condition.
  double nested_loop(double outer_rows, double output_rows) const;
  // No look-up costs less than a descent of an index, which is known without asking the server.
  double cheapest_lookup() const { return 25 * costs_.cpu_operator; }
  // What remains of a look-up's price if it reads the page that the outer row has just come from.
  static constexpr double share_for_neighbours = 0.4;

  double merge_join(double input_rows, double keys, double output_rows) const;

  // Storing the rows once, and reading them back `rescans` times.
  double material(Size stored, double rescans) const;

  struct Memoized {
    double misses;
    double overhead;
    double entries;
  };
  Memoized memoize(double calls, double distinct_keys, Size per_call) const;

  // Only the first `wanted` rows are kept. Without `keys`, the first is taken to settle every comparison.
  Cost sort(Size input, double wanted, Span<KeyShape> keys) const;
  Cost sort(Size input, Span<KeyShape> keys = {}) const { return sort(input, input.rows, keys); }
  Cost incremental_sort(Size input, double groups, Span<KeyShape> unsorted_keys) const;

  // Finding each row's group, without the aggregates themselves. `keys` is the sum of their weights.
  double hash_grouping(Size input, double keys, Size groups) const;

  Cost gather(double rows, int merged_streams = 1) const;

 private:
  double spill(Size rows) const;

  const CostSettings& costs_;
};

}  // namespace optimizer
