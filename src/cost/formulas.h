// What the executor's algorithms cost, as functions of plain numbers.
//
// They are in the server's units and follow its settings. They differ from its own formulas mainly in charging a hash
// table more as it outgrows the processor's caches, which the stock planner treats as free.
#pragma once

#include "base/arena.h"
#include "base/cost_parameters.h"
#include "cost/cost.h"

namespace optimizer {

// The rows that one process handles, and their average width in bytes.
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
  double matches;        // Pairs of rows whose keys are equal.
  double keys = 1;       // The number of hash keys.
  double processes = 1;  // How many processes build one shared table, each from `build` rows.
};

class Formulas {
 public:
  explicit Formulas(const CostParameters& costs) : costs_(costs) {}

  // A hash join's own work. `startup` is the build phase, and the rest is the probe phase.
  Cost hash_join(const HashJoinShape& join) const;
  // Whether a hash table stays within the memory of the processes that share it.
  bool hash_table_fits(Size entries, double processes = 1) const;

  // A nested loop's own work, without its inputs or its condition.
  double nested_loop(double outer_rows, double output_rows) const;
  double merge_join(double input_rows, double keys, double output_rows) const;
  // A range join's own work. `startup` is the build phase. `key_weight` is that of comparing two ends of ranges.
  Cost range_join(const HashJoinShape& join, double key_weight) const;

  // A lower bound on the cost of an index look-up, which is known without asking the server for a path.
  double cheapest_lookup() const { return costs_.scans.descent_operators * costs_.cpu_operator; }

  // The cost of finding one page of a table in the buffer pool, and of the processor's cache misses on it. The server
  // counts neither, though they are most of what a look-up of cached pages costs.
  double page_visit(double table_pages) const;

  // The loop count at which to ask the server for the price of a repeated look-up in a table that fits in memory.
  // The server assumes that a statement starts with nothing cached, and spreads the table's page reads over the loops.
  // At this count a page costs about as much as a sequential read, however large random_page_cost is.
  double loops_with_warm_cache(double loops, double table_pages) const;

  // The cost of storing rows in a tuplestore, and of reading them back `rescans` times.
  double material(Size stored, double rescans) const;

  struct Memoized {
    double misses;    // The calls that run the input.
    double overhead;  // The cost of keeping and searching the cache.
    double entries;   // The keys that the cache holds at once.
  };
  // Estimates a Memoize node that is called `calls` times, with `per_call` rows for each key.
  Memoized memoize(double calls, double distinct_keys, Size per_call) const;

  // A sort that keeps only the first `wanted` rows. Without `keys`, the first key is taken to decide every comparison.
  Cost sort(Size input, double wanted, Span<KeyShape> keys) const;
  Cost sort(Size input, Span<KeyShape> keys = {}) const { return sort(input, input.rows, keys); }
  // Sorts each of `groups` presorted groups by the remaining keys.
  Cost incremental_sort(Size input, double groups, Span<KeyShape> unsorted_keys) const;

  // The cost of finding each row's group in a hash table, without the aggregate calls. `keys` is the sum of the keys'
  // weights.
  double hash_grouping(Size input, double keys, Size groups) const;

  // The same for the batch operators.
  Cost batch_hash_join(const HashJoinShape& join) const;
  bool batch_table_fits(Size entries) const { return batch_table_bytes(entries) <= costs_.hash_mem_bytes; }
  double batch_grouping(Size input, double keys, Size groups) const;
  // The cost for each row of a batch of an expression that costs `per_row` otherwise. An expensive one gains nothing.
  double in_batches(double per_row) const {
    return per_row < costs_.expensive_cost() ? per_row * costs_.batch.expression_fraction : per_row;
  }
  // Collecting rows into batches, or handing out the rows of batches.
  double change_format(Size rows) const {
    return rows.rows * costs_.cpu_tuple *
           (costs_.batch.format_tuples + rows.width * costs_.batch.format_tuples_per_byte);
  }

  // A Gather or, with several streams, a Gather Merge.
  Cost gather(double rows, int merged_streams = 1) const;

 private:
  double hashed_bytes(Size size) const { return size.rows * (size.width + costs_.memory.hash_entry_bytes); }
  double batch_table_bytes(Size size) const { return size.rows * (size.width + costs_.batch.entry_bytes); }
  double stored_bytes(Size size) const { return size.rows * (size.width + costs_.memory.stored_row_bytes); }
  double cache_miss_factor(double table_bytes) const;
  double sorting_operators(Size input, Span<KeyShape> keys) const;
  double spill(Size rows) const;

  const CostParameters& costs_;
};

}  // namespace optimizer
