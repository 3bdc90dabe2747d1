// Every number that costs, estimates and the search's effort depend on.
//
// Each comment says what the number means, and then where it comes from:
//   Server      one of PostgreSQL's settings, with its default
//   Stock       the stock planner assumes the same
//   Layout      the size of one of the executor's data structures
//   Calibrated  set so that `make calibrate` reports about the same time per unit of cost for every operator
//   Judgement   a round number on the safe side, with no measurement behind it
//   Fitted      chosen while tuning benchmarks; docs/estimates-and-costs.md has its effect on other workloads
//
// A unit of cost is the server's, and runs for about 5 microseconds. `optimizer.cost_parameters` overrides the members
// of the nested structs by name, for experiments.
#pragma once

#include <string_view>

namespace optimizer {

struct CostParameters {
  double seq_page = 1.0;                      // seq_page_cost. Server.
  double random_page = 4.0;                   // random_page_cost. Server.
  double cpu_tuple = 0.01;                    // cpu_tuple_cost. Server.
  double cpu_operator = 0.0025;               // cpu_operator_cost. Server.
  double parallel_tuple = 0.1;                // parallel_tuple_cost. Server.
  double parallel_setup = 1000.0;             // parallel_setup_cost. Server.
  double work_mem_bytes = 4.0 * 1024 * 1024;  // work_mem. Server.
  double hash_mem_bytes = 8.0 * 1024 * 1024;  // work_mem times hash_mem_multiplier. Server.
  bool leader_participates = true;            // parallel_leader_participation. Server.

  struct Memory {
    double page_bytes = 8192;           // A page of a temporary file. Layout.
    double stored_row_bytes = 24;       // The header of a row in a tuplestore. Layout.
    double hash_entry_bytes = 48;       // A row's header, link and bucket in a hash table or a sort. Layout.
    double memoize_entry_bytes = 100;   // A Memoize entry's key, hash slot and LRU link. Layout.
    double aggregate_state_bytes = 16;  // One aggregate's slot in a group, without its state. Layout.
    double cache_bytes = 512 * 1024;    // The largest hash table that stays in the processor's cache. Calibrated.
    double miss_per_doubling = 0.5;     // What each doubling beyond that adds to the factor on an access. Calibrated.
    double largest_miss_factor = 4.5;   // The factor on an access that always goes to main memory. Calibrated.
  } memory;

  // A name that ends in `_tuples` is a multiple of cpu_tuple, and one in `_operators` a multiple of cpu_operator.
  struct Executor {
    double wide_key_weight = 3;            // Comparing or hashing a text or numeric key; an integer is 1. Calibrated.
    double hash_probe_tuples = 0.75;       // Finding a bucket, before cache misses. Calibrated.
    double shared_build_factor = 1.2;      // Inserting into a Parallel Hash, whose links are atomic. Calibrated.
    double shared_build_tuples = 2000;     // Setting up a Parallel Hash, and waiting at its barriers. Judgement.
    double memoize_miss_tuples = 8;        // Making a Memoize entry. Calibrated.
    double leading_key_operators = 1.2;    // A sort's comparison that the first key decides. Calibrated.
    double tie_operators = 1.2;            // Fetching both rows when the first key ties, for each key. Calibrated.
    double tie_miss_operators = 0.3;       // The part of that fetch that grows with cache misses. Calibrated.
    double group_sort_tuples = 20;         // Starting the sort of one group for a DISTINCT aggregate. Calibrated.
    double serialization_transitions = 3;  // Packing or unpacking a partial state, in transition calls. Judgement.
    double window_tuples = 4;              // Storing a row in a window's tuplestore, and reading it back. Calibrated.
    double merge_append_tuples = 5;        // Starting one arm of a Merge Append. Judgement.
    double hashed_subplan_operators = 4;   // One look-up in a hashed IN. Judgement.
    double leader_time_per_worker = 0.3;   // The part of the leader's time spent on one worker's queue. Stock.
  } executor;

  // What we add to the server's cost for a table scan.
  struct Scans {
    double cached_pages = 256;             // The pages of a table that stay in the processor's cache. Calibrated.
    double visit_tuples_per_doubling = 4;  // Visiting a buffer, for each doubling of the table beyond that. Calibrated.
    double largest_visit_tuples = 35;      // Visiting a buffer of a very large table. Calibrated.
    double warm_cache = 1;                 // 1 if a repeated look-up finds the table's pages cached, else 0. Fitted.
    double bitmap_setup_tuples = 50;       // Making a new bitmap for each run. Calibrated.
    double descent_operators = 25;         // The least that one descent of an index can cost. Stock.
    double neighbour_factor = 0.4;         // On a look-up that reads the page that its outer row came from. Fitted.
  } scans;

  // What a plan is charged for the chance that an estimate is far off. None of this reaches EXPLAIN.
  struct Risk {
    double chance_of_surprise = 0.1;     // That an estimate is as far off as is plausible. Judgement.
    double guessed_uncertainty = 10;     // The factor by which rows from a function may be off. Judgement.
    double loop_rows_factor = 4;         // A loop without an index is charged for this many times its rows. Fitted.
    double loop_extra_rows = 8;          // And for this many more, as an estimate of one row is often low. Fitted.
    double largest_lookup_premium = 10;  // The largest factor on an index loop's look-ups. Fitted.
    double unindexed_lookup_factor = 4;  // On a look-up for which the server chose a sequential scan. Fitted.
    double harmless_pages = 4;           // A table so small that such a scan is no risk. Judgement.
    double overflow_factor = 4;          // On a hashed IN that may outgrow memory, as it cannot spill. Judgement.
    // Under LIMIT, the least fraction of an input that is assumed to be read before enough rows pass its filter.
    double mild_filter_fraction = 1.0 / 64;       // For a filter that passes many rows. Fitted.
    double selective_filter_fraction = 1.0 / 16;  // For one that passes less than `selective_below`. Fitted.
    double guessed_filter_fraction = 1.0 / 4;     // For one that no statistics describe. Fitted.
    double having_fraction = 1;                   // For a HAVING, which often picks out very few groups. Fitted.
    double selective_below = 0.05;                // The selectivity that separates mild from selective. Judgement.
  } risk;

  struct Estimates {
    double range_selectivity = 1.0 / 3;     // Of an inequality that no statistics describe. Stock.
    double boolean_selectivity = 0.5;       // Of any other such predicate. Stock.
    double in_list_selectivity = 0.1;       // Of such an IN list, and the least of IS NULL above a join. Judgement.
    double unknown_limit_fraction = 0.1;    // Of its input that a LIMIT with a parameter returns. Stock.
    double unknown_cte_rows = 1000;         // Of a CTE whose definition is out of sight. Stock.
    double plausible_selectivity = 0.25;    // The most that a filter without statistics plausibly passes. Judgement.
    double least_unmatched = 0.1;           // The least fraction of its left rows that an anti join returns. Judgement.
    double filter_damping = 1;              // 1 if each further filter on a table counts for less, else 0. Fitted.
    double least_overlap = 0.05;            // The most that comparing two columns' values may shrink a join by. Fitted.
    double largest_counted_domain = 10000;  // Up to this, a column is taken to hold all its partner's values. Fitted.
    double least_measurable_matches = 0.04;  // The smallest match rate that 50 index look-ups can measure. Judgement.
    double most_measured_matches = 0.7;      // Above this match rate, look-ups could not raise it by much. Judgement.
    double undercount_factor = 20;  // The most by which ANALYZE is taken to undercount a clustered foreign key. Fitted.
    double notable_skew = 2;        // From this skew on, a join's common values are matched one by one. Judgement.
    double least_sampled_selectivity = 0.008;  // The smallest that a sample of 512 rows can tell from none. Judgement.
    double least_known_selectivity = 0.001;    // Below this, a filter may well pass no row at all. Judgement.
  } estimates;

  // Below these, an alternative is sound but unlikely to win, so the search does not make it.
  struct Promise {
    double rows_to_replan = 5000;            // Rows of a join that repay planning it again: a millisecond. Fitted.
    double subquery_cost = 100;              // Of all runs of a subquery, to try unnesting it. Judgement.
    double rows_per_worker_group = 1.5;      // To aggregate in each worker first. Judgement.
    double rows_per_input_group = 1.5;       // To aggregate several inputs of a join first. Fitted.
    double rows_per_partial_group = 3;       // To aggregate one part of a join first. Fitted.
    double rows_per_arm_group = 10;          // To aggregate each arm of a UNION ALL first. Fitted.
    double rows_per_skip = 20;               // To skip through an index from group to group. Judgement.
    double rows_per_extreme = 3;             // To reduce a semi join's right side to each key's extreme. Judgement.
    double rows_per_distinct_key = 2;        // To make a semi join's right side distinct. Judgement.
    double rows_per_lookup = 20;             // Read by a join, for each look-up that could replace it. Fitted.
    double key_reduction = 4;                // How many times fewer keys a semi-join reduction must leave. Fitted.
    double group_reduction = 2;              // The same, to aggregate only the groups that a join wants. Judgement.
    double filtering_join_fraction = 0.7;    // A join that keeps less is done before early aggregation. Fitted.
    double memoize_distinct_fraction = 0.8;  // Look-ups with more distinct keys are not cached. Judgement.
    double empty_check_saving = 1000;        // The cost that testing an input for emptiness must save. Judgement.
  } promise;

  struct Effort {
    double task_cost = 0.1;              // The time of one task of the search, in units of cost. Calibrated.
    double tasks_per_alternative = 100;  // The tasks that planning one more alternative takes. Judgement.
    double fraction_of_run_time = 0.1;   // How much of a plan's run time may go on improving it. Judgement.
    double pairs_per_cost_unit = 1;      // The pairs that dynamic programming may try for each unit. Calibrated.
    double fewest_pairs = 200;           // That budget for the cheapest join. Judgement.
    double most_pairs = 50000;           // And for the most expensive one. Judgement.
    double cost_worth_sampling = 500;    // The cost of a statement that repays a sample of its tables. Judgement.
  } effort;

  // The member with a name such as "risk.overflow_factor", or null if there is none.
  double* find(std::string_view name);
};

}  // namespace optimizer
