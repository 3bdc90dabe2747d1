// Also defines the members of TableAccess (table_access.h) that read numbers of groups and functional dependencies.
#include "pg/access/extended_statistics.h"

#include "pg/access/scan_expressions.h"

extern "C" {
#include "catalog/pg_statistic_ext.h"
#include "optimizer/pathnode.h"
#include "statistics/statistics.h"
#include "utils/selfuncs.h"
}

namespace pg {
namespace {

// The attribute numbers of the user columns in an expression.
Bitmapset* add_columns_of(Node* expression, Bitmapset* columns) {
  for (const Var* column : each<Var>(pull_var_clause(expression, PVC_RECURSE_PLACEHOLDERS))) {
    if (column->varattno > 0) columns = bms_add_member(columns, column->varattno);
  }
  return columns;
}

// A parent has two sets of statistics: of its own rows, and of those together with its children's.
bool describes_scan(PlannerInfo* root, const StatisticExtInfo* statistics) {
  return statistics->inherit == root->simple_rte_array[statistics->rel->relid]->inh;
}

// Those of `columns` that a statistics object of one of these kinds relates to one another. It must have at least two
// members, columns or expressions, that read nothing else.
Bitmapset* related_columns(PlannerInfo* root, const RelOptInfo* rel, const Bitmapset* columns, Span<char> kinds) {
  Bitmapset* related = nullptr;
  for (const StatisticExtInfo* statistics : each<StatisticExtInfo>(rel->statlist)) {
    if (!ir::contains(kinds, statistics->kind) || !describes_scan(root, statistics)) continue;
    Bitmapset* covered = bms_intersect(statistics->keys, columns);
    int members = bms_num_members(covered);
    for (Node* expression : each<Node>(statistics->exprs)) {
      const Bitmapset* read = add_columns_of(expression, nullptr);
      if (!bms_is_subset(read, columns)) continue;
      covered = bms_add_members(covered, read);
      ++members;
    }
    if (members > 1) related = bms_add_members(related, covered);
  }
  return related;
}

bool has_expression_index(const RelOptInfo* rel) {
  for (const IndexOptInfo* index : each<IndexOptInfo>(rel->indexlist)) {
    if (index->indexprs != NIL) return true;
  }
  return false;
}

}  // namespace

Bitmapset* jointly_filtered_columns(PlannerInfo* root, const RelOptInfo* rel) {
  if (rel->statlist == NIL) return nullptr;
  Bitmapset* filtered = nullptr;
  for (const RestrictInfo* info : each<RestrictInfo>(rel->baserestrictinfo))
    filtered = add_columns_of(as_node(info->clause), filtered);
  // If ANALYZE finds expressions to be independent, it stores no dependencies, and only their own statistics remain.
  return related_columns(root, rel, filtered, {STATS_EXT_DEPENDENCIES, STATS_EXT_MCV, STATS_EXT_EXPRESSIONS});
}

bool any_child_has_joint_filter(PlannerInfo* root) {
  return std::ranges::any_of(remaining_children(root), [&](const StatisticsSource& child) {
    return jointly_filtered_columns(root, child.rel) != nullptr;
  });
}

double with_inherited_statistics(PlannerInfo* root, double rows, double table_rows) {
  const RelOptInfo* parent = find_base_rel(root, 1);
  if (jointly_filtered_columns(root, parent) == nullptr || any_child_has_joint_filter(root)) return rows;
  const auto selectivity = [&](bool use_extended) {
    return clauselist_selectivity_ext(root, parent->baserestrictinfo, 0, JOIN_INNER, nullptr, use_extended);
  };
  const double joint = selectivity(true);
  const double independent = selectivity(false);
  if (independent <= 0) return rows;
  // The children's estimates show a correlation with the partition key already, so stop at the parent's own figure.
  const auto [low, high] = std::minmax({rows, joint * table_rows});
  return clamp_row_est(std::clamp(rows * joint / independent, low, high));
}

std::optional<double> TableAccess::combinations(const ir::Table& table, Span<ScalarRef> values,
                                                Span<ir::Attribute> attributes) {
  PlannerInfo* root = statistics_root(table);
  RelOptInfo* rel = find_base_rel(root, 1);
  const auto possible = values.size() == 1 ? possible_values(table, values[0], attributes) : std::nullopt;
  if (rel->statlist == NIL && (values.size() > 1 || !has_expression_index(rel))) return possible;
  ScanExpressions expression(statement_, attributes);
  List* nodes = NIL;
  for (const ScalarRef value : values) nodes = lappend(nodes, expression(value));
  if (values.size() > 1 &&
      related_columns(root, rel, add_columns_of(as_node(nodes), nullptr), {STATS_EXT_NDISTINCT}) == nullptr)
    return std::nullopt;

  // estimate_num_groups would scale its result by the filter of the scan that this root was planned for. Hide that
  // filter, to get the count for the whole table.
  const double filtered_rows = std::exchange(rel->rows, rel->tuples);
  EstimationInfo how{};
  const double groups = estimate_num_groups(root, nodes, rel->tuples, nullptr, &how);
  rel->rows = filtered_rows;
  return (how.flags & SELFLAG_USED_DEFAULT) != 0 ? possible : std::min(groups, possible.value_or(groups));
}

Span<ir::StoredDependency> TableAccess::dependencies(const ir::Table& table) {
  PlannerInfo* root = statistics_root(table);
  const List* objects = find_base_rel(root, 1)->statlist;
  if (objects == NIL) return {};
  if (const auto known = dependencies_.find(&table); known != dependencies_.end()) return known->second;
  Vec<ir::StoredDependency> found;
  for (const StatisticExtInfo* statistics : each<StatisticExtInfo>(objects)) {
    if (statistics->kind != STATS_EXT_DEPENDENCIES || !describes_scan(root, statistics)) continue;
    const MVDependencies* stored = statext_dependencies_load(statistics->statOid, statistics->inherit);
    for (uint32 i = 0; i < stored->ndeps; ++i) {
      // The last attribute depends on the others. Expressions have negative numbers.
      const MVDependency* dependency = stored->deps[i];
      if (dependency->nattributes == 2 && dependency->degree >= costs_.columns.least_dependency_degree &&
          dependency->attributes[0] > 0 && dependency->attributes[1] > 0)
        found.push_back({dependency->attributes[0], dependency->attributes[1]});
    }
  }
  return dependencies_[&table] = ir::keep(found);
}

}  // namespace pg
