// The members of TableAccess (table_access.h) that ask the server to estimate a scan's rows or a predicate's
// selectivity. For each part of a filter they also find how far too low the estimate might be.
#include "pg/access/extended_statistics.h"
#include "pg/access/fixed_columns.h"
#include "pg/access/key_conditions.h"
#include "pg/access/scan_expressions.h"
#include "pg/compat/planner.h"
#include "pg/support/in_list.h"

extern "C" {
#include "access/sysattr.h"
#include "catalog/pg_statistic.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/selfuncs.h"
}

namespace pg {
namespace {

// Returns the frequency of the column's most common value, or zero if the statistics list none.
double highest_frequency(HeapTuple statistics) {
  AttStatsSlot slot;
  if (!get_attstatsslot(&slot, statistics, STATISTIC_KIND_MCV, InvalidOid, ATTSTATSSLOT_NUMBERS)) return 0;
  const double frequency = slot.nnumbers > 0 ? slot.numbers[0] : 0;
  free_attstatsslot(&slot);
  return frequency;
}

// Records in `part` how reliable the estimate of one test is: a guess if there are no statistics for it, or subject to
// a worst case if the compared value is unknown. `operands` are the two sides of the operator `operation`, or one
// tested value.
void assess_test(PlannerInfo* root, ComparedValues& values, const List* operands, Oid operation, double plausible,
                 ir::FilterPart& part) {
  Node* tested = nth<Node>(operands, 0);
  Node* other = list_length(operands) == 2 ? nth<Node>(operands, 1) : nullptr;
  if (other != nullptr && contain_var_clause(other)) std::swap(tested, other);
  VariableStatData data;
  examine_variable(root, tested, 0, &data);
  // Under row security, only a leakproof operator may be tried on the stored values.
  const bool is_barred = OidIsValid(operation) && !data.acl_ok && !get_func_leakproof(get_opcode(operation));
  const bool is_equality = OidIsValid(operation) && get_oprrest(operation) == F_EQSEL;
  if (!HeapTupleIsValid(data.statsTuple) || is_barred || (other != nullptr && contain_var_clause(other))) {
    part.is_guess = true;
  } else if (other != nullptr && !IsA(values.estimate(root, other), Const)) {
    // The value is unknown at planning time: a generic plan's parameter, or a subquery's result.
    part.max_selectivity = std::max(part.max_selectivity, is_equality ? highest_frequency(data.statsTuple) : plausible);
  }
  ReleaseVariableStats(data);
}

// Calls `assess_test` for each test under the clause's ANDs, ORs and NOTs. `plausible` is the worst-case selectivity of
// a test that statistics cannot estimate.
void assess_clause(PlannerInfo* root, ComparedValues& values, Node* clause, double plausible, ir::FilterPart& part) {
  if (IsA(clause, BoolExpr)) {
    for (Node* arg : each<Node>(as<BoolExpr>(clause)->args)) assess_clause(root, values, arg, plausible, part);
  } else if (IsA(clause, OpExpr)) {
    assess_test(root, values, as<OpExpr>(clause)->args, as<OpExpr>(clause)->opno, plausible, part);
  } else if (IsA(clause, ScalarArrayOpExpr)) {
    assess_test(root, values, as<ScalarArrayOpExpr>(clause)->args, as<ScalarArrayOpExpr>(clause)->opno, plausible,
                part);
  } else {
    assess_test(root, values, list_make1(IsA(clause, NullTest) ? as_node(as<NullTest>(clause)->arg) : clause),
                InvalidOid, plausible, part);
  }
}

// Groups a scan's conditions by the columns they read, and estimates each group. `unanalyzed_fraction` is the fraction
// of the table that was added since the last ANALYZE, all of which might pass.
Span<ir::FilterPart> filter_parts(PlannerInfo* root, ComparedValues& values, const RelOptInfo* rel,
                                  double unanalyzed_fraction, double plausible) {
  struct Clauses {
    Bitmapset* attributes;
    List* list;
  };
  Vec<Clauses> by_columns;
  for (RestrictInfo* info : each<RestrictInfo>(without_repeated_policies(root, rel))) {
    Bitmapset* read = nullptr;
    pull_varattnos(as_node(info->clause), 1, &read);
    if (read == nullptr) continue;
    auto same = std::ranges::find_if(by_columns, [&](const Clauses& c) { return bms_equal(c.attributes, read); });
    if (same == by_columns.end()) same = by_columns.insert(same, {read, NIL});
    same->list = lappend(same->list, info);
  }
  Vec<ir::FilterPart> parts;
  for (const Clauses& clauses : by_columns) {
    int member = 0;
    const int attribute =
        bms_get_singleton_member(clauses.attributes, &member) ? member + FirstLowInvalidHeapAttributeNumber : 0;
    const double selectivity = clauselist_selectivity(root, clauses.list, 0, JOIN_INNER, nullptr);
    ir::FilterPart& part = parts.emplace_back(ir::FilterPart{attribute, selectivity, selectivity, /*is_guess=*/false});
    for (RestrictInfo* info : each<RestrictInfo>(clauses.list))
      assess_clause(root, values, as_node(info->clause), plausible, part);
    part.max_selectivity =
        std::min(1.0, std::max(part.max_selectivity, part.is_guess ? plausible : 0) + unanalyzed_fraction);
  }
  return ir::keep(parts);
}

// Estimates, in cost units, how long the server took to plan a scan. It counts tables and IN-list values instead of
// reading a clock, so that plans are repeatable.
double planning_cost(PlannerInfo* root, const ir::CostParameters::Effort& effort) {
  double listed = 0;
  for (const RestrictInfo* info : each<RestrictInfo>(find_base_rel(root, 1)->baserestrictinfo))
    listed += listed_constants(as_node(info->clause));
  return (root->simple_rel_array_size - 1) * (effort.table_planning_cost + effort.listed_value_planning_cost * listed);
}

// The scan's rows if a policy that the query's own filter repeats is not counted. Nothing if there is no such policy.
std::optional<double> rows_without_repeated_policies(PlannerInfo* root, RelOptInfo* table) {
  if (without_repeated_policies(root, table) == table->baserestrictinfo) return std::nullopt;
  double rows = 0;
  for (const StatisticsSource& leaf :
       root->simple_rte_array[1]->inh ? remaining_children(root) : Vec<StatisticsSource>{{root, table}})
    rows += leaf.rel->tuples *
            clauselist_selectivity(root, without_repeated_policies(root, leaf.rel), 0, JOIN_INNER, nullptr);
  return clamp_row_est(rows);
}

}  // namespace

// The server can only guess at `coalesce(x, 0) > 5`, but no more rows pass that than the `x > 5` that it implies.
ir::ScanEstimate TableAccess::estimate(const ir::Scan& scan) {
  PlannedScan& found = planned(scan, {});
  ir::ScanEstimate estimate = estimate_as_written(found);
  const ir::ScanEstimate bound = estimate_as_written(planned_by_implied_conditions(found));
  if (bound.rows < estimate.rows) {
    estimate.rows = clamp_row_est(bound.rows);
    estimate.parts = bound.parts;
    estimate.assumes_independence = bound.assumes_independence;
  }
  return estimate;
}

ir::ScanEstimate TableAccess::estimate_as_written(PlannedScan& found) {
  if (found.estimate) return *found.estimate;
  const ir::Scan& scan = *found.scan;
  const ServerTable& table = server_table(scan.table);
  const Path* cheapest = found.stock->final_rel()->cheapest_total_path;
  ir::ScanEstimate estimate{.rows = cheapest->rows, .cost = compat::without_disable_cost(cheapest->total_cost)};
  estimate.planning_cost = planning_cost(found.stock->root(), costs_.effort);
  estimate.table_rows = std::max({find_base_rel(statistics_root(table), 1)->tuples, estimate.rows, 1.0});
  for (const Path* path : found.partial_paths) estimate.workers = std::max(estimate.workers, path->parallel_workers);
  estimate.workers = hinted_workers(scan).value_or(estimate.workers);

  PlannerInfo* root = found.stock->root();
  RelOptInfo* rel = find_base_rel(root, 1);
  if (rel->fdwroutine != nullptr || table.features.has(Features::is_volatile) || IS_DUMMY_REL(rel))
    return *(found.estimate = estimate);
  estimate.rows = rows_without_repeated_policies(root, rel).value_or(estimate.rows);
  const double visible = policy_key_factor(scan);
  // The filter is broken into parts only for a plain table. Partitions and foreign servers make their own estimates,
  // which the parent's statistics do not explain.
  if (table.entry->inh) {
    estimate.rows = with_inherited_statistics(root, estimate.rows, estimate.table_rows);
  } else {
    estimate.parts = filter_parts(root, values_, rel, table.unanalyzed_share(estimate.table_rows),
                                  costs_.estimates.plausible_selectivity);
    estimate.assumes_independence = estimate.parts.size() > 1 && jointly_filtered_columns(root, rel) == nullptr;
  }
  if (visible < 1) {
    estimate.rows = clamp_row_est(estimate.rows * visible);
    estimate.parts = {};
    estimate.assumes_independence = false;
  }
  return *(found.estimate = estimate);
}

// The factor on the server's estimate of a scan that the key conditions of its table's policies call for. The server
// takes any subquery of a policy to pass half of the rows.
double TableAccess::policy_key_factor(const ir::Scan& scan) {
  if (scan.policy_use == ir::PolicyUse::when_exempt) return costs_.risk.chance_of_surprise;
  if (!scan.table->has_policy_keys || scan.table->has_policy_exemption || scan.policy_use != ir::PolicyUse::tested)
    return 1;
  const ir::Scan whole{
      .table = scan.table, .filter = statement_.build.boolean(true), .policy_use = ir::PolicyUse::by_keys};
  PlannerInfo* root = planned(statement_.build.node(whole)->as<ir::Scan>(), {}).stock->root();
  double by_keys = 1;
  double by_subqueries = 1;
  for (RestrictInfo* info : each<RestrictInfo>(find_base_rel(root, 1)->baserestrictinfo)) {
    Node* condition = as_node(info->clause);
    const double selectivity = clause_selectivity(root, as_node(info), 0, JOIN_INNER, nullptr);
    if (is_key_condition(root, condition)) by_keys *= selectivity * key_count_factor(root);
    if (contain_subplans(condition)) by_subqueries *= selectivity;
  }
  return std::min(1.0, by_keys / by_subqueries);
}

double TableAccess::selectivity(const ir::Table& table, ScalarRef predicate, Span<ir::Attribute> attributes) {
  ScanExpressions expression(statement_, attributes);
  PlannerInfo* root = statistics_root(table);
  List* conditions = make_ands_implicit(as<Expr>(expression(predicate)));
  // The server applies extended statistics only to conditions that it has wrapped.
  if (find_base_rel(root, 1)->statlist != NIL) {
    for (Expr* condition : each<Expr>(std::exchange(conditions, NIL)))
      conditions = lappend(conditions, make_simple_restrictinfo(root, condition));
  }
  return clauselist_selectivity(root, conditions, 0, JOIN_INNER, nullptr);
}

}  // namespace pg
