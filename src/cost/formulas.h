// What the executor's algorithms cost, as functions of plain numbers.
//
// They are in the server's units and follow its settings. They differ from its own formulas mainly in charging a hash
// table more as it outgrows the processor's caches, which the stock planner treats as free.
#pragma once

#include "base/arena.h"
#include "base/cost_parameters.h"
#include "cost/cost.h"

namespace optimizer {

// The rows that one process handles, and their average bytes.
struct Size {
  double rows;
  double width;
};

// What one sort key contributes to the cost of a sort.
struct KeyShape {
  double distinct;
  double weight;  // The cost of comparing or hashing one value, where an integer has 1.
};

struct HashJoinShape {
  Size probe;
  Size build;
  double matches;  // Pairs of rows whose keys are equal.
  double keys = 1;
  double processes = 1;  // How many build one table together, each from `build` rows.
};

class Formulas {
 public:
  explicit Formulas(const CostParameters& costs) : costs_(costs) {}

  // `startup` is the build, and the rest is the probing.
  Cost hash_join(const HashJoinShape& join) const;
  bool hash_table_fits(Size entries, double processes = 1) const;

  // A nested loop's own work, without its inputs or its condition.
  double nested_loop(double outer_rows, double output_rows) const;
  double merge_join(double input_rows, double keys, double output_rows) const;

  // A lower bound on an index look-up, which is known without asking the server for a path.
  double cheapest_lookup() const { return costs_.scans.descent_operators * costs_.cpu_operator; }

  // Finding one page of a table in the buffer pool, and missing the processor's cache on it. The server counts neither,
  // though they are most of what a look-up of cached pages costs.
  double page_visit(double table_pages) const;

  // The loop count at which to ask the server for the price of a repeated look-up in a table that fits in memory.
  // The server assumes that a statement starts with nothing cached, and spreads the table's page reads over the loops.
  // At this count a page costs about as much as a sequential read, however large random_page_cost is.
  double loops_with_warm_cache(double loops, double table_pages) const;

  // Storing rows once, and reading them back `rescans` times.
  double material(Size stored, double rescans) const;

  struct Memoized {
    double misses;    // The calls that run the input.
    double overhead;  // The cost of keeping and searching the cache.
    double entries;   // The keys that it holds at once.
  };
  Memoized memoize(double calls, double distinct_keys, Size per_call) const;

  // A sort that keeps only the first `wanted` rows. Without `keys`, the first key is taken to decide every comparison.
  Cost sort(Size input, double wanted, Span<KeyShape> keys) const;
  Cost sort(Size input, Span<KeyShape> keys = {}) const { return sort(input, input.rows, keys); }
  Cost incremental_sort(Size input, double groups, Span<KeyShape> unsorted_keys) const;

  // Finding each row's group in a hash table, without the aggregate calls. `keys` is the sum of the keys' weights.
  double hash_grouping(Size input, double keys, Size groups) const;

  // A Gather or, with several streams, a Gather Merge.
  Cost gather(double rows, int merged_streams = 1) const;

 private:
  double hashed_bytes(Size size) const { return size.rows * (size.width + costs_.memory.hash_entry_bytes); }
  double stored_bytes(Size size) const { return size.rows * (size.width + costs_.memory.stored_row_bytes); }
  double cache_miss_factor(double table_bytes) const;
  double sorting_operators(Size input, Span<KeyShape> keys) const;
  double spill(Size rows) const;

  const CostParameters& costs_;
};

}  // namespace optimizer
