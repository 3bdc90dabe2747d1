#include "cost/formulas.h"

#include <algorithm>
#include <cmath>

namespace optimizer {

// How much more a random access costs in a table of this size than in one that stays in the processor's cache.
double Formulas::cache_miss_factor(double table_bytes) const {
  const CostParameters::Memory& memory = costs_.memory;
  if (table_bytes <= memory.cache_bytes) return 1;
  return std::min(1 + memory.miss_per_doubling * std::log2(table_bytes / memory.cache_bytes),
                  memory.largest_miss_factor);
}

// The cost of one row's comparisons in a sort, in multiples of cpu_operator. A row takes part in log2(rows) levels of
// comparison, and each key decides log2(distinct) of them. The first key is cheap, as it is stored beside the row's
// pointer, whole or abbreviated. When it ties, both rows are fetched and deformed, and all keys up to the deciding one
// are compared.
double Formulas::sorting_operators(Size input, Span<KeyShape> keys) const {
  const double inlined = costs_.executor.leading_key_operators;
  const double levels = std::log2(input.rows);
  if (keys.empty()) return inlined * levels;
  const double tie =
      costs_.executor.tie_operators + costs_.executor.tie_miss_operators * cache_miss_factor(hashed_bytes(input));
  double decided_levels = std::min(levels, std::log2(keys[0].distinct));
  double operators = inlined * std::max(decided_levels, levels / 2);
  double weights = keys[0].weight;
  for (const KeyShape& key : keys.subspan(1)) {
    const double more = std::min(levels - decided_levels, std::log2(key.distinct));
    weights += key.weight;
    operators += more * weights * tie;
    decided_levels += more;
  }
  // Rows that tie on every key are compared in full about twice.
  return weights == 1 ? operators : operators + std::min(levels - decided_levels, 2.0) * weights * tie;
}

// The cost of writing the rows to a temporary file, and reading them back.
double Formulas::spill(Size rows) const {
  return rows.rows * 2 * costs_.cpu_tuple + 2 * costs_.seq_page * stored_bytes(rows) / costs_.memory.page_bytes;
}

bool Formulas::hash_table_fits(Size entries, double processes) const {
  return hashed_bytes(entries) <= costs_.hash_mem_bytes * processes;
}

Cost Formulas::hash_join(const HashJoinShape& join) const {
  const Size table{join.build.rows * join.processes, join.build.width};
  const double memory = costs_.hash_mem_bytes * std::ceil(join.processes);
  const double miss = cache_miss_factor(std::min(hashed_bytes(table), memory));
  const double hashing = join.keys * costs_.cpu_operator;
  double build = join.build.rows * (hashing + costs_.cpu_tuple * (1 + miss));
  double probe = join.probe.rows * (hashing + costs_.cpu_tuple * costs_.executor.hash_probe_tuples * miss) +
                 join.matches * (hashing + costs_.cpu_tuple * (0.5 + 0.5 * miss));
  if (join.processes > 1)
    build = costs_.executor.shared_build_factor * build + costs_.executor.shared_build_tuples * costs_.cpu_tuple;
  if (hashed_bytes(table) > memory) {
    build += spill(join.build);
    probe += spill(join.probe);
  }
  return {build, build + probe};
}

double Formulas::nested_loop(double outer_rows, double output_rows) const {
  return (outer_rows + output_rows) * costs_.cpu_tuple;
}

double Formulas::merge_join(double input_rows, double keys, double output_rows) const {
  return input_rows * (keys * costs_.cpu_operator + costs_.cpu_tuple) + output_rows * costs_.cpu_tuple;
}

Cost Formulas::range_join(const HashJoinShape& join, double key_weight) const {
  const double miss = cache_miss_factor(std::min(hashed_bytes(join.build), costs_.hash_mem_bytes));
  const double step = costs_.executor.range_step_operators * costs_.cpu_operator * miss;
  // With equalities, most steps are decided by a hash code.
  const double search = std::log2(join.build.rows + 1) * step * (join.keys > 0 ? 1 : key_weight);
  const double per_row = (join.keys + 2 * key_weight) * costs_.cpu_operator;
  double build = costs_.executor.range_setup_tuples * costs_.cpu_tuple +
                 join.build.rows * (per_row + 2 * search + 2 * costs_.cpu_tuple);
  double probe = join.probe.rows * (per_row + search) +
                 join.matches * ((join.keys + key_weight) * costs_.cpu_operator + costs_.cpu_tuple * miss);
  if (!hash_table_fits(join.build)) {
    build += sort(join.build).total + spill(join.build);
    probe += spill(join.probe) + join.probe.rows * per_row;
  }
  return {build, build + probe};
}

double Formulas::page_visit(double table_pages) const {
  const CostParameters::Scans& scans = costs_.scans;
  const double tuples = scans.visit_tuples_per_doubling * std::log2(table_pages / scans.cached_pages + 1);
  return costs_.cpu_tuple * std::max(1.0, std::min(tuples, scans.largest_visit_tuples));
}

// By the server's formula (Mackert and Lohman, 1989), with n loops for each page of the table, a page access costs
// about 1 / (n + 0.5) of a random read. So n is chosen to make that about 1 / random_page_cost.
double Formulas::loops_with_warm_cache(double loops, double table_pages) const {
  const CostParameters::Scans& scans = costs_.scans;
  return loops + scans.warm_cache * table_pages *
                     std::max(costs_.random_page - scans.warm_loops_offset, scans.fewest_warm_loops);
}

double Formulas::material(Size stored, double rescans) const {
  const double bytes = stored_bytes(stored);
  const double pages = bytes > costs_.work_mem_bytes ? bytes / costs_.memory.page_bytes : 0;
  return stored.rows * costs_.cpu_tuple + rescans * 2 * stored.rows * costs_.cpu_operator +
         (1 + rescans) * pages * costs_.seq_page;
}

Formulas::Memoized Formulas::memoize(double calls, double distinct_keys, Size per_call) const {
  const double entry_bytes = hashed_bytes(per_call) + costs_.memory.memoize_entry_bytes;
  const double entries = std::min(distinct_keys, std::max(1.0, costs_.hash_mem_bytes / entry_bytes));
  const double misses = distinct_keys + (calls - distinct_keys) * (1 - entries / distinct_keys);
  const double lookup = 2 * costs_.cpu_tuple * cache_miss_factor(entries * entry_bytes);
  return {misses,
          calls * (lookup + per_call.rows * costs_.cpu_operator) +
              misses * (costs_.executor.memoize_miss_tuples + per_call.rows) * costs_.cpu_tuple,
          entries};
}

Cost Formulas::sort(Size input, double wanted, Span<KeyShape> keys) const {
  const double rows = std::max(input.rows, 2.0);
  double startup = 0;
  if (2 * wanted < rows && hashed_bytes({wanted, input.width}) <= costs_.work_mem_bytes) {
    const double comparison = costs_.executor.leading_key_operators * costs_.cpu_operator;
    // A top-N heapsort. Most rows are rejected by one comparison with the top of the heap. The others enter it, and are
    // taken out in order at the end, without the abbreviated keys that speed up a full sort.
    const double entering = wanted * (1 + std::log(rows / wanted));
    startup = rows * (costs_.cpu_tuple / 2 + comparison) +
              entering * std::log2(2 * wanted) * comparison * (keys.empty() ? 1 : keys[0].weight);
  } else {
    startup = rows * (costs_.cpu_tuple + costs_.cpu_operator * sorting_operators({rows, input.width}, keys));
    if (hashed_bytes(input) > costs_.work_mem_bytes) startup += spill(input);
  }
  return {startup, startup + input.rows * costs_.cpu_operator};
}

Cost Formulas::incremental_sort(Size input, double groups, Span<KeyShape> unsorted_keys) const {
  const Cost one = sort({input.rows / groups, input.width}, unsorted_keys);
  return {one.startup,
          groups * (one.total + 2 * costs_.cpu_tuple) + input.rows * (costs_.cpu_tuple + costs_.cpu_operator)};
}

double Formulas::hash_grouping(Size input, double keys, Size groups) const {
  const double table_bytes = hashed_bytes(groups);
  const double miss = cache_miss_factor(std::min(table_bytes, costs_.hash_mem_bytes));
  const double spilled = std::max(0.0, 1 - costs_.hash_mem_bytes / table_bytes);
  const double lookups = input.rows * (1 + spilled) * (2 * keys * costs_.cpu_operator + costs_.cpu_tuple * miss);
  return lookups + groups.rows * 2 * costs_.cpu_tuple * miss + spilled * spill(input);
}

Cost Formulas::batch_hash_join(const HashJoinShape& join) const {
  const CostParameters::Batch& batch = costs_.batch;
  const double miss = cache_miss_factor(std::min(batch_table_bytes(join.build), costs_.hash_mem_bytes));
  const bool spills = !batch_table_fits(join.build);
  const double build = join.build.rows * costs_.cpu_tuple *
                           (batch.build_tuples * (1 + miss) / 2 + join.build.width * batch.format_tuples_per_byte) +
                       (spills ? spill(join.build) : 0);
  const double probe =
      costs_.cpu_tuple * (join.probe.rows * join.keys * batch.probe_tuples + join.matches * batch.match_tuples * miss) +
      (spills ? spill(join.probe) : 0);
  // A join that spills reads both inputs to their ends before it returns a row.
  return {spills ? build + probe : build, build + probe};
}

double Formulas::batch_grouping(Size input, double keys, Size groups) const {
  const CostParameters::Batch& batch = costs_.batch;
  const double table_bytes = batch_table_bytes(groups);
  const double miss = cache_miss_factor(std::min(table_bytes, costs_.hash_mem_bytes));
  const double spilled = std::max(0.0, 1 - costs_.hash_mem_bytes / table_bytes);
  const double tuples = input.rows * (1 + spilled) * (keys * batch.key_tuples + batch.group_tuples * miss) +
                        groups.rows * (batch.new_group_tuples * miss + groups.width * batch.format_tuples_per_byte);
  return tuples * costs_.cpu_tuple + spilled * spill(input);
}

Cost Formulas::gather(double rows, int merged_streams) const {
  const double merging = 2 * costs_.cpu_operator * std::log2(merged_streams);
  const double setup = costs_.executor.worker_start_factor * costs_.parallel_setup;
  return {setup, setup + rows * (costs_.parallel_tuple + merging)};
}

}  // namespace optimizer
