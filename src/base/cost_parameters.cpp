#include "base/cost_parameters.h"

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>

namespace optimizer {

BOOST_DESCRIBE_STRUCT(CostParameters, (),
                      (memory, executor, batch, scans, risk, adaptive, estimates, columns, sampling, promise, effort))
BOOST_DESCRIBE_STRUCT(CostParameters::Memory, (),
                      (page_bytes, stored_row_bytes, hash_entry_bytes, memoize_entry_bytes, aggregate_state_bytes,
                       cache_bytes, miss_per_doubling, largest_miss_factor))
BOOST_DESCRIBE_STRUCT(CostParameters::Executor, (),
                      (wide_key_weight, hash_probe_tuples, shared_build_factor, shared_build_tuples,
                       memoize_miss_tuples, leading_key_operators, tie_operators, tie_miss_operators, group_sort_tuples,
                       serialization_transitions, window_tuples, merge_append_tuples, hashed_subplan_operators,
                       range_setup_tuples, range_step_operators, worker_start_factor, leader_time_per_worker))
BOOST_DESCRIBE_STRUCT(CostParameters::Batch, (),
                      (setup_tuples, scan_tuples, cached_page_fraction, expression_fraction, format_tuples,
                       format_tuples_per_byte, build_tuples, probe_tuples, match_tuples, key_tuples, group_tuples,
                       new_group_tuples, transition_tuples, entry_bytes, state_bytes))
BOOST_DESCRIBE_STRUCT(CostParameters::Scans, (),
                      (cached_pages, visit_tuples_per_doubling, largest_visit_tuples, warm_cache, bitmap_setup_tuples,
                       descent_operators, neighbour_factor, warm_loops_offset, fewest_warm_loops, evaluated_conjuncts,
                       large_value_byte_operators))
BOOST_DESCRIBE_STRUCT(CostParameters::Risk, (),
                      (chance_of_surprise, guessed_uncertainty, loop_rows_factor, unindexed_lookup_factor,
                       harmless_pages, overflow_factor, chance_of_later_keys, displaced_index_factor))
BOOST_DESCRIBE_STRUCT(CostParameters::Adaptive, (),
                      (walk_budget, least_trial_budget, most_trial_budget, chance_of_wrong_guess, walk_row_tuples,
                       walk_page_tuples, passing_tuples, planning_cost, least_gain, loop_preference))
BOOST_DESCRIBE_STRUCT(CostParameters::Estimates, (),
                      (range_selectivity, boolean_selectivity, in_list_selectivity, unknown_limit_fraction,
                       unknown_cte_rows, plausible_selectivity, least_unmatched, filter_damping, least_overlap,
                       largest_counted_domain, least_measurable_matches, most_measured_matches, notable_skew,
                       least_sampled_selectivity, least_known_selectivity, unknown_distinct, not_equal_selectivity,
                       largest_operand_selectivity, least_count_selectivity, lateral_match_fraction,
                       second_filter_power, third_filter_power, later_filter_power, largest_tenant_fraction))
BOOST_DESCRIBE_STRUCT(CostParameters::Columns, (),
                      (negligible_rest, fewest_useful_bounds, ordered_correlation, nearly_unique_fraction,
                       pruned_fraction, most_partitions_read, fewest_tenants, tenant_count_factor,
                       least_dependency_degree))
BOOST_DESCRIBE_STRUCT(CostParameters::Sampling, (),
                      (rows, pages, most_common_lookups, bound_lookups, most_operators, largest_value_bytes,
                       largest_untested_fraction, least_visible_fraction, uncertain_part_factor,
                       uncertain_product_factor, unseen_cluster_size, unseen_hits, fewest_hits_to_reweight, prior_rows))
BOOST_DESCRIBE_STRUCT(CostParameters::Promise, (),
                      (rows_to_replan, subquery_cost, rows_for_guarded_subquery, rows_per_worker_group,
                       rows_per_input_group, rows_per_partial_group, rows_per_arm_group, rows_per_skip,
                       rows_per_extreme, rows_per_distinct_key, rows_per_lookup, key_reduction, group_reduction,
                       filtering_join_fraction, rows_to_hash, memoize_distinct_fraction, empty_check_saving,
                       hashed_in_margin, most_inlined_operators, most_inlined_above_block_operators,
                       expensive_condition_operators, longest_inferred_list, rows_per_sliced_partition,
                       most_sliced_partitions, longest_values_list, most_merged_keys, rows_for_batches))
BOOST_DESCRIBE_STRUCT(CostParameters::Effort, (),
                      (task_cost, tasks_per_alternative, fraction_of_run_time, pairs_per_cost_unit, fewest_pairs,
                       most_pairs, cost_worth_sampling, rough_lookup_tuples, table_planning_cost,
                       listed_value_planning_cost, expensive_planning_cost, node_cost, largest_planning_fraction,
                       bypass_cost_per_table, bypass_cost_per_listed_value, bypass_cost_per_arm, freshness_check_cost,
                       free_freshness_checks, pending_change_cost, pending_change_bytes, pending_scan_cost,
                       free_pending_cost, cold_pending_cost, pending_overrun_factor, cost_per_ms))

namespace {

template <class Struct>
using Members = boost::describe::describe_members<Struct, boost::describe::mod_public>;

template <class Group>
double* find_in_group(Group& group, std::string_view name) {
  static_assert(sizeof(Group) == boost::mp11::mp_size<Members<Group>>::value * sizeof(double),
                "a member is not listed");
  double* found = nullptr;
  boost::mp11::mp_for_each<Members<Group>>([&](auto member) {
    if (name == member.name) found = &(group.*member.pointer);
  });
  return found;
}

}  // namespace

double* CostParameters::find(std::string_view name) {
  const std::size_t dot = name.find('.');
  double* found = nullptr;
  boost::mp11::mp_for_each<Members<CostParameters>>([&](auto group) {
    if (dot != name.npos && name.substr(0, dot) == group.name)
      found = find_in_group(this->*group.pointer, name.substr(dot + 1));
  });
  return found;
}

}  // namespace optimizer
