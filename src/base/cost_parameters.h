// Every number that costs, estimates and the search's effort depend on.
//
// Each comment says what the number means, and then where it comes from:
//   Server      one of PostgreSQL's settings, with its default
//   Stock       the stock planner assumes the same
//   Layout      the size of one of the executor's data structures
//   Calibrated  set so that `make calibrate` reports about the same time per unit of cost for every operator
//   Measured    timed directly, and converted to units of cost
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
    double miss_per_doubling = 0.5;     // Added to the cache-miss factor per doubling beyond cache_bytes. Calibrated.
    double largest_miss_factor = 4.5;   // The cache-miss factor when every access goes to main memory. Calibrated.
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
    double tie_miss_operators = 0.3;       // Added to tie_operators, times the cache-miss factor. Calibrated.
    double group_sort_tuples = 20;         // Starting the sort of one group for a DISTINCT aggregate. Calibrated.
    double serialization_transitions = 3;  // Packing or unpacking a partial state, in transition calls. Judgement.
    double window_tuples = 4;              // Storing a row in a window's tuplestore, and reading it back. Calibrated.
    double merge_append_tuples = 5;        // Starting one arm of a Merge Append. Judgement.
    double hashed_subplan_operators = 4;   // One look-up in a hashed IN. Judgement.
    double range_setup_tuples = 200;       // Setting up a range join's memory and comparisons. Judgement.
    double range_step_operators = 0.5;     // One step of a range join's binary search among integers. Judgement.
    double worker_start_factor = 2.5;      // Starting and ending workers, in multiples of parallel_setup. Measured.
    double leader_time_per_worker = 0.3;   // The part of the leader's time spent on one worker's queue. Stock.
  } executor;

  // The batch operators. A name that ends in `_tuples` is a multiple of cpu_tuple.
  struct Batch {
    double setup_tuples = 1000;            // Making an operator's vectors and compiling its expressions. Measured.
    double scan_tuples = 0.3;              // Finding a tuple in its page, and taking it apart. Calibrated.
    double cached_page_fraction = 0.5;     // Reading a cached page, as a fraction of seq_page. Calibrated.
    double expression_fraction = 0.3;      // A cheap expression, as a fraction of its cost for one row. Calibrated.
    double format_tuples = 0.4;            // Putting a row into a batch, or taking one out. Calibrated.
    double format_tuples_per_byte = 0.01;  // Added to that for each byte of the row. Calibrated.
    double build_tuples = 0.4;             // Storing and indexing a row of a join, before cache misses. Calibrated.
    double probe_tuples = 0.1;             // Testing a probe row's key against the table's bitmap. Calibrated.
    double match_tuples = 0.2;             // Finding a match and reading it, before cache misses. Calibrated.
    double key_tuples = 0.1;               // Hashing and comparing an integer key of a grouping. Calibrated.
    double group_tuples = 0.15;            // Finding a row's group, before cache misses. Calibrated.
    double new_group_tuples = 0.5;         // Making a group, before cache misses. Calibrated.
    double transition_tuples = 0.1;        // Adding a row to a count, a sum or an extreme. Calibrated.
    double entry_bytes = 32;               // A row's tags and its part of a hash table's index. Layout.
    double state_bytes = 32;               // The state of a count, a sum or an extreme, on average. Layout.
  } batch;

  // What we add to the server's cost for a table scan.
  struct Scans {
    double cached_pages = 256;             // How many pages of a table stay in the processor's cache. Calibrated.
    double visit_tuples_per_doubling = 4;  // Visiting a buffer, per doubling of a table past cached_pages. Calibrated.
    double largest_visit_tuples = 35;      // Visiting a buffer of a very large table. Calibrated.
    double warm_cache = 1;                 // 1 if a repeated look-up finds the table's pages cached, else 0. Fitted.
    double bitmap_setup_tuples = 50;       // Making a new bitmap for each run. Calibrated.
    double descent_operators = 25;         // A lower bound on the cost of one descent of an index. Stock.
    double neighbour_factor = 0.4;         // The factor on a look-up that reads its outer row's own page. Fitted.

    // A warm cache counts as random_page minus this many earlier look-ups for each page of the table. Judgement.
    double warm_loops_offset = 0.6;
    // The fewest earlier look-ups for each page that a warm cache counts as. Judgement.
    double fewest_warm_loops = 0.5;
    // The fraction of a filter's conjuncts that run for an average row. Judgement.
    double evaluated_conjuncts = 0.5;
    // Expanding and reading one byte of a value that is large enough to be compressed: 7 nanoseconds. Measured.
    double large_value_byte_operators = 0.55;
  } scans;

  // What a plan is charged for the chance that an estimate is far off. None of this reaches EXPLAIN.
  struct Risk {
    // The probability that an estimate is as far off as is plausible. Judgement.
    double chance_of_surprise = 0.1;
    // The factor by which a guessed row count, such as a function's, may be off. Judgement.
    double guessed_uncertainty = 10;
    // A nested loop without an index is charged for this many times its estimated outer rows. Fitted.
    double loop_rows_factor = 4;
    // The factor on the cost of a look-up for which the server chose a sequential scan. Fitted.
    double unindexed_lookup_factor = 4;
    // A table of up to this many pages is exempt from unindexed_lookup_factor. Judgement.
    double harmless_pages = 4;
    // The factor on the cost of a hashed IN that may outgrow memory, as its table cannot spill. Judgement.
    double overflow_factor = 4;
    // The probability that a merge join's keys go on far past the last one in the statistics. Judgement.
    double chance_of_later_keys = 0.05;
    // The factor on the cost of a batch scan that would replace a search of an index. The server prices that search as
    // if its rows were scattered and not cached, so it often takes far less. Judgement.
    double displaced_index_factor = 2;
  } risk;

  // When a plan gets a second course of action, and when it switches to it. See adaptive/README.md.
  struct Adaptive {
    // The fraction of the safe plan's cost that a walk may use before it must show progress. Judgement.
    double walk_budget = 0.5;
    // The least and the greatest such fraction for a walk that is tried although it is expected to fail. Judgement.
    double least_trial_budget = 0.05;
    double most_trial_budget = 0.1;
    // The probability that far fewer rows than estimated pass a test of a computed value. Judgement.
    double chance_of_wrong_guess = 0.25;
    // Reading and testing one row of a walk, in multiples of cpu_tuple. Measured.
    double walk_row_tuples = 4;
    // Visiting one page in the buffer pool, in multiples of cpu_tuple. Measured.
    double walk_page_tuples = 10;
    // Passing one row through an adaptive node, in multiples of cpu_tuple. Measured.
    double passing_tuples = 0.5;
    // Planning and emitting a second course of action: 0.15 ms. Measured.
    double planning_cost = 30;
    // The factor by which the second course must beat the first, in the case that it is made for. Judgement.
    double least_gain = 2;
    // The factor on the outer rows at which an index loop and a hash join cost the same, at which the join switches.
    // The costs are not exact, and the loop is what the stock planner tends to choose. Judgement.
    double loop_preference = 1.5;
  } adaptive;

  struct Estimates {
    // The selectivity of an inequality that no statistics describe. Stock.
    double range_selectivity = 1.0 / 3;
    // The selectivity of any other predicate that no statistics describe. Stock.
    double boolean_selectivity = 0.5;
    // The selectivity of an IN list without statistics, and the lowest for IS NULL above a join. Judgement.
    double in_list_selectivity = 0.1;
    // The fraction of its input that a LIMIT returns if its count is not a constant. Stock.
    double unknown_limit_fraction = 0.1;
    // The rows of a CTE whose definition the estimator has not seen. Stock.
    double unknown_cte_rows = 1000;
    // The highest selectivity that is plausible for a filter without statistics. Judgement.
    double plausible_selectivity = 0.25;
    // The smallest fraction of its left rows that an anti join returns. Judgement.
    double least_unmatched = 0.1;
    // 1 if each further filter on a table counts for less than if it were independent, else 0. Fitted.
    double filter_damping = 1;
    // The smallest factor on a join's rows when its columns' ranges or common values hardly overlap. Fitted.
    double least_overlap = 0.05;
    // If a join column has up to this many values and no known range, the other columns' values are assumed to overlap
    // in only that many. Fitted.
    double largest_counted_domain = 10000;
    // The smallest match rate of a join that a sample of 50 index look-ups can measure. Judgement.
    double least_measurable_matches = 0.04;
    // A join with a higher expected match rate is not sampled, as that could not raise the rate by much. Judgement.
    double most_measured_matches = 0.7;
    // From this skew on, the most common values of a join's columns are matched one by one. Judgement.
    double notable_skew = 2;
    // The smallest selectivity that a sample of 512 rows can tell from zero. Judgement.
    double least_sampled_selectivity = 0.008;
    // A filter whose estimated selectivity is lower than this may well pass no row at all. Judgement.
    double least_known_selectivity = 0.001;
    // The distinct values of a column that no statistics describe. Stock.
    double unknown_distinct = 200;
    // The selectivity of a `<>` that no statistics describe. Judgement.
    double not_equal_selectivity = 0.9;
    // The highest selectivity of an operand of OR or NOT, so that a negation always passes some rows. Judgement.
    double largest_operand_selectivity = 0.99;
    // The lowest selectivity of a comparison of a group's count(*) with a constant. Judgement.
    double least_count_selectivity = 0.05;
    // The largest fraction of left rows for which a lateral subquery returns a row. Judgement.
    double lateral_match_fraction = 0.5;
    // Under filter_damping, the exponent on the selectivity of a table's second most selective filter. Judgement.
    double second_filter_power = 0.9;
    // The same for the third. Judgement.
    double third_filter_power = 0.7;
    // The same for each further one. Judgement.
    double later_filter_power = 0.5;
    // A filter on a tenant that passes more of a table is taken as independent, which is at most twice off. Judgement.
    double largest_tenant_fraction = 0.5;
  } estimates;

  // How the stored statistics of a column are read.
  struct Columns {
    // The common values count as all of a column's values if they leave a smaller fraction of its rows. Judgement.
    double negligible_rest = 0.01;
    // In a histogram with fewer bounds, the first and the last may be far from the column's extremes. Judgement.
    double fewest_useful_bounds = 10;
    // Above this correlation, a table counts as stored in the column's order. Judgement.
    double ordered_correlation = 0.9;
    // Above this many distinct values per row, partitions are assumed to share none of a column's values. Judgement.
    double nearly_unique_fraction = 0.95;
    // If pruning leaves a smaller fraction of the rows, the partitions' statistics replace the parent's. Judgement.
    double pruned_fraction = 0.5;
    // Statistics are read for at most this many partitions, on the assumption that the others are similar. Judgement.
    double most_partitions_read = 8;
    // A column with fewer values is a state or a kind, unless the schema marks it as a tenant's. Judgement.
    double fewest_tenants = 10;
    // Two tables' tenant columns differ in their numbers of values by at most this factor. Judgement.
    double tenant_count_factor = 10;
    // A dependency in extended statistics counts as functional if it holds for this fraction of the rows. Judgement.
    double least_dependency_degree = 0.95;
  } columns;

  // When a table is sampled, and what is concluded from the sample.
  struct Sampling {
    // The rows of a sample. Judgement.
    double rows = 512;
    // The pages that they come from. Rows on one page tend to be similar, so each gives only a few. Judgement.
    double pages = 128;
    // A column's common values are looked up in an index if there are no more than this. Judgement.
    double most_common_lookups = 100;
    // About this many of its histogram's bounds are looked up. Judgement.
    double bound_lookups = 50;
    // A condition that costs more operators for each row is never tested while planning. Judgement.
    double most_operators = 200;
    // A longer value is not tested, as an operator's cost does not grow with the length but its time does. Judgement.
    double largest_value_bytes = 256;
    // A sample is discarded if a larger fraction of its rows has such a value. Judgement.
    double largest_untested_fraction = 0.1;
    // A table is not sampled if its policies are expected to show a smaller fraction of the rows. Judgement.
    double least_visible_fraction = 0.1;
    // A sample is wanted if a filter on one column may pass more than this many times its estimate. Judgement.
    double uncertain_part_factor = 2;
    // The same for several filters together, whose estimate assumes that they are independent. Judgement.
    double uncertain_product_factor = 1.5;
    // The passing rows that are assumed to share a page if the sample has none. Judgement.
    double unseen_cluster_size = 2;
    // The hits that a sample without any counts as, when it replaces an estimate. Judgement.
    double unseen_hits = 0.5;
    // The sampled rows that must pass a filter before they correct the common values' frequencies. Judgement.
    double fewest_hits_to_reweight = 10;
    // The sampled rows that a wider group's pass rate counts as, when it smooths a narrower group's. Judgement.
    double prior_rows = 2;
  } sampling;

  // Thresholds for whether a rule is promising. An alternative that misses its threshold is correct but unlikely to
  // win, so the search does not make it.
  struct Promise {
    // The rows that a join must have to repay the millisecond that planning it again takes. Fitted.
    double rows_to_replan = 5000;
    // The total cost of a subquery's runs from which unnesting it is tried. Judgement.
    double subquery_cost = 100;
    // The rows needed to unnest a subquery in a branch of CASE or COALESCE, which few or none may reach. Judgement.
    double rows_for_guarded_subquery = 200;
    // The rows per group needed to aggregate in each parallel worker first. Judgement.
    double rows_per_worker_group = 1.5;
    // The rows per group needed to aggregate several inputs of a join before joining them. Fitted.
    double rows_per_input_group = 1.5;
    // The rows per group needed to aggregate one part of a join before joining the rest. Fitted.
    double rows_per_partial_group = 3;
    // The rows per group needed to aggregate each arm of a UNION ALL first. Fitted.
    double rows_per_arm_group = 10;
    // The rows that a partition must have on average to repay a join or an aggregate of its own. Judgement.
    double rows_per_sliced_partition = 10000;
    // The most partitions, of all tables together, that a partition-wise plan is made for. Judgement.
    double most_sliced_partitions = 512;
    // The rows per group needed to skip through an index from group to group. Judgement.
    double rows_per_skip = 20;
    // The rows per key needed to reduce a semi join's right side to each key's minimum or maximum. Judgement.
    double rows_per_extreme = 3;
    // The rows per key needed to make a semi join's right side distinct. Judgement.
    double rows_per_distinct_key = 2;
    // The rows that a join must read, per outer row, before look-ups through that join are tried. Fitted.
    double rows_per_lookup = 20;
    // The factor by which a semi-join reduction must cut the number of keys. Fitted.
    double key_reduction = 4;
    // The factor by which aggregating only the groups that a join needs must cut their number. Judgement.
    double group_reduction = 2;
    // A join that keeps a smaller fraction of its rows is done before early aggregation. Fitted.
    double filtering_join_fraction = 0.7;
    // A nested loop without an index is not tried if both inputs have this many rows and can be hashed. Judgement.
    double rows_to_hash = 10;
    // Memoize is not tried if a larger fraction of the look-ups have distinct keys. Judgement.
    double memoize_distinct_fraction = 0.8;
    // The cost that testing a join's input for emptiness first must save. Judgement.
    double empty_check_saving = 1000;
    // NOT IN is tried as an anti join if this many times its plausible rows would not fit in memory. Judgement.
    double hashed_in_margin = 2;
    // The highest cost of an expression that is inlined to merge two projections. Judgement.
    double most_inlined_operators = 200;
    // The same above a grouping, a window or a LIMIT: half of a function's default COST. Judgement.
    double most_inlined_above_block_operators = 50;
    // From this cost on, a condition is tested after the cheaper ones, wherever it was written. Judgement.
    double expensive_condition_operators = 50;
    // The longest IN list that is copied across a join, as the server estimates each value for each scan. Judgement.
    double longest_inferred_list = 200;
    // The longest VALUES list under IN that becomes an OR, which tests each value in turn. Judgement.
    double longest_values_list = 8;
    // The longest list of keys that gets a scan for each key, where a loop over the keys would do. Judgement.
    double most_merged_keys = 8;
    // The rows that an operator must read to be tried as a batch operator. Judgement.
    double rows_for_batches = 2000;
  } promise;

  // How much planning work a statement is worth.
  struct Effort {
    double task_cost = 0.1;              // The time of one task of the search, in units of cost. Calibrated.
    double tasks_per_alternative = 100;  // The tasks that planning one more alternative takes. Judgement.
    double fraction_of_run_time = 0.1;   // The fraction of a plan's run time that may go on improving it. Judgement.
    double pairs_per_cost_unit = 1;      // Dynamic programming's budget of join pairs, per unit of cost. Calibrated.
    double fewest_pairs = 200;           // The smallest budget of join pairs. Judgement.
    double most_pairs = 50000;           // The largest budget of join pairs. Judgement.
    double cost_worth_sampling = 500;    // The statement cost from which its tables may be sampled. Judgement.

    // One index look-up, in the rough cost of a statement that has no plan yet. Judgement.
    double rough_lookup_tuples = 100;
    // The server's time to plan the scan of one table or partition: 12 microseconds. Measured.
    double table_planning_cost = 2.5;
    // Added to that for each value of an IN list: 0.13 microseconds. Measured.
    double listed_value_planning_cost = 0.025;
    // Above this planning cost, a scan counts as slow to plan, and is not sampled. Judgement.
    double expensive_planning_cost = 100;
    // Building one expression or operator, with the rewriting that leads to it: 1.5 microseconds. Measured.
    double node_cost = 0.3;
    // No optional rule fires once all the planning so far exceeds this fraction of the statement's cost. Judgement.
    double largest_planning_fraction = 0.25;
    // A stock plan that costs less than this for each table is kept: a few times what our search would add. Judgement.
    double bypass_cost_per_table = 120;
    // The same for each value of its IN lists. Judgement.
    double bypass_cost_per_listed_value = 0.2;
    // The same for each arm of an OR, which the server tries on each index. Judgement.
    double bypass_cost_per_arm = 2;
    // The time to check a materialized view's freshness, for each table or partition: 80 microseconds. Measured.
    double freshness_check_cost = 17;
    // That check counts as free for this many of a view's tables and partitions. Judgement.
    double free_freshness_checks = 16;
    // The time to apply one pending change of a live view for a reader: 5 microseconds. Measured.
    double pending_change_cost = 1;
    // A change costs as much again for every this many bytes. Measured.
    double pending_change_bytes = 500;
    // The time to plan the query that applies the changes, for each of its scans. Measured.
    double pending_scan_cost = 60;
    // A reader may spend this much on pending changes even if its tables take less, which is a millisecond. Judgement.
    double free_pending_cost = 200;
    // A connection's first pending changes take this much more, to fill its caches. Judgement.
    double cold_pending_cost = 2000;
    // A reader gives up on pending changes that have taken this many times what it may spend. Judgement.
    double pending_overrun_factor = 2;
    // The cost of the work of a millisecond. Calibrated.
    double cost_per_ms = 200;
  } effort;

  // The cost of one evaluation from which an expression counts as expensive.
  double expensive_cost() const { return promise.expensive_condition_operators * cpu_operator; }

  // The member with a name such as "risk.overflow_factor", or null if there is none.
  double* find(std::string_view name);
};

}  // namespace optimizer
