#include "pg/access/table_access.h"

#include <algorithm>

#include "algebra/hidden_conditions.h"
#include "ir/properties.h"
#include "ir/push_down.h"
#include "pg/access/hinted_paths.h"
#include "pg/access/key_conditions.h"
#include "pg/access/scan_expressions.h"
#include "pg/catalog/policy_keys.h"
#include "pg/compat/permissions.h"
#include "pg/compat/planner.h"
#include "pg/compat/query_tree.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/htup_details.h"
#include "catalog/pg_inherits.h"
#include "optimizer/pathnode.h"
#include "optimizer/plancat.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// The `tuple_fraction` for planning a scan. Any value between 0 and 1 makes the server keep the paths with the lowest
// startup cost as well as those with the lowest total cost.
constexpr double keep_fast_starts = 0.5;

// Whether the scan's filter contradicts the table's CHECK constraints, as the server would test for an arm of a UNION
// ALL.
bool is_excluded_as_arm(PlannerInfo* root) {
  RelOptInfo member = *find_base_rel(root, 1);
  member.reloptkind = RELOPT_OTHER_MEMBER_REL;
  return relation_excluded_by_constraints(root, &member, root->simple_rte_array[1]);
}

// Whether the column has a NOT NULL constraint in the table or in any of its scanned descendants.
bool is_not_null_anywhere(const RangeTblEntry* table, const Var* column) {
  if (column->varattno <= 0) return false;
  const char* name = get_attname(table->relid, column->varattno, false);
  const List* family = table->inh ? find_all_inheritors(table->relid, NoLock, nullptr) : list_make1_oid(table->relid);
  for (int i = 0; i < list_length(family); ++i) {
    HeapTuple tuple = SearchSysCacheCopyAttName(list_nth_oid(family, i), name);
    if (tuple != nullptr && as<FormData_pg_attribute>(GETSTRUCT(tuple))->attnotnull) return true;
  }
  return false;
}

// Rewrites `x IS NULL` to `coalesce(x) IS NULL` where x has a NOT NULL constraint. Since 17 the server folds the first
// form to a constant by that constraint, but not the second.
struct NullTestHider {
  const RangeTblEntry* table;

  Node* operator()(Node* node) const {
    if (node == nullptr) return nullptr;
    node = map_children(node, *this);
    if (!IsA(node, NullTest) || !IsA(as<NullTest>(node)->arg, Var)) return node;
    if (!is_not_null_anywhere(table, as<Var>(as<NullTest>(node)->arg))) return node;
    CoalesceExpr* same = makeNode(CoalesceExpr);
    same->coalescetype = exprType(as_node(as<NullTest>(node)->arg));
    same->coalescecollid = exprCollation(as_node(as<NullTest>(node)->arg));
    same->args = list_make1(std::exchange(as<NullTest>(node)->arg, as<Expr>(same)));
    return node;
  }
};

// Plans a scan while keeping the server from using the table's CHECK and NOT NULL constraints, for a snapshot that may
// see rows that violate them. Our rewrites give the server more chances to use them than the original query would.
StockPlan* plan_without_constraints(Statement& statement, Query* query, Span<Param*> params) {
  if (compat::planner_folds_null_tests)
    query->jointree->quals = NullTestHider{rt_fetch(1, query->rtable)}(query->jointree->quals);
  const int exclusion = std::exchange(constraint_exclusion, CONSTRAINT_EXCLUSION_OFF);
  StockPlan* volatile planned = nullptr;
  void* room = ir::Arena::current->allocate(sizeof(StockPlan));
  PG_TRY();
  { planned = new (room) StockPlan(statement, query, params, keep_fast_starts); }
  PG_FINALLY();
  { constraint_exclusion = exclusion; }
  PG_END_TRY();
  return planned;
}

// The filter's conjuncts as the server may see them. It puts equalities that share an operand into one equivalence
// class, and so turns `t = $1 AND t = $2` into `t = $1 AND $1 = $2`. That is wrong if one of them converts by the time
// zone, so such an equality becomes a pair of bounds.
Vec<ScalarRef> without_false_equivalences(ir::Builder& build, ScalarRef filter) {
  const auto is_equality = [](ScalarRef test) {
    return test->is(ScalarKind::comparison) && test->function->comparison == ir::Comparison::equal &&
           !test->has(Features::is_volatile);
  };
  Vec<ScalarRef> conditions;
  for (const ScalarRef test : ir::conjuncts(filter)) {
    const auto shares_operand = [&](ScalarRef other) {
      return other != test && is_equality(other) &&
             (ir::contains(other->args, test->args[0]) || ir::contains(other->args, test->args[1]));
    };
    const auto bound = [&](ir::Comparison comparison) {
      return build.catalog().compare(build, comparison, test->args[0], test->args[1]);
    };
    if (is_equality(test) && (test->function->converts[0] || test->function->converts[1]) &&
        std::ranges::any_of(ir::conjuncts(filter), shares_operand)) {
      const ScalarRef lower = bound(ir::Comparison::greater_or_equal);
      const ScalarRef upper = bound(ir::Comparison::less_or_equal);
      if (lower != nullptr && upper != nullptr) {
        conditions.insert(conditions.end(), {lower, upper});
        continue;
      }
    }
    conditions.push_back(test);
  }
  return conditions;
}

// Whether an index might deliver the scan's rows in the order of this column. True for any computed column.
bool may_be_sorted(const ir::Scan& scan, ColumnId column) {
  const auto attribute = std::ranges::find(scan.attributes, column, &ir::Attribute::column);
  return attribute == scan.attributes.end() || scan.may_sort_by(attribute->number);
}

}  // namespace

Var* make_table_var(int attribute, const ir::Type& type) {
  return makeVar(1, static_cast<AttrNumber>(attribute), type.id, type.modifier, type.collation, 0);
}

void add_sort_clause(const ir::Builder& build, Query* query, Span<ColumnId> layout, Span<SortKey> order) {
  for (const SortKey& key : order) {
    auto* entry = nth<TargetEntry>(query->targetList, static_cast<int>(ir::index_of(layout, key.column)));
    SortGroupClause* clause = makeNode(SortGroupClause);
    clause->tleSortGroupRef = entry->ressortgroupref = entry->resno;
    clause->sortop = sort_operator(build, key);
    clause->eqop = equality_operator(build, key);
    clause->nulls_first = key.nulls_first;
    compat::set_sort_direction(clause, key.descending);
    query->sortClause = lappend(query->sortClause, clause);
  }
}

Oid sort_operator(const ir::Builder& build, const SortKey& key) {
  const ServerType& type = server_type(&build.type(key.column));
  return key.custom_operator != InvalidOid ? key.custom_operator : key.descending ? type.greater : type.less;
}

Oid equality_operator(const ir::Builder& build, const SortKey& key) {
  if (key.custom_operator != InvalidOid) return get_equality_op_for_ordering_op(key.custom_operator, nullptr);
  return server_type(&build.type(key.column)).equal;
}

// The server's paths for a scan in one order, planned on first use.
PlannedScan& TableAccess::planned(const ir::Scan& scan, Span<SortKey> order, const ir::hints::ScanChoice* choice) {
  for (PlannedScan* known : planned_[&scan]) {
    if (known->order == order && known->choice == choice) return *known;
  }
  PlannedScan* made = plan(scan, order, choice);
  planned_[&scan].push_back(made);
  return *made;
}

// Like `planned`. If no index has the order, the nulls of the keys that have none are tried where an index has them by
// default, and then at the other end.
PlannedScan& TableAccess::planned_in_any_null_order(const ir::Scan& scan, Span<SortKey> order,
                                                    const ir::hints::ScanChoice* choice) {
  PlannedScan* found = &planned(scan, order, choice);
  for (const bool is_default : {true, false}) {
    if (order.empty() || !found->serial_paths.empty()) break;
    const ColumnSet& not_null = statement_.build.node(scan)->properties().not_null;
    Vec<SortKey> keys = ir::to_vec(order);
    for (SortKey& key : keys) {
      if (not_null.contains(key.column)) key.nulls_first = key.descending == is_default;
    }
    found = &planned(scan, ir::keep(keys), choice);
  }
  return *found;
}

// The scan with the index conditions that its filter hides in place of their tests. The scan itself if there are none,
// or if the server takes long to plan it.
PlannedScan& TableAccess::planned_by_implied_conditions(PlannedScan& original) {
  if (original.by_implied_conditions != nullptr) return *original.by_implied_conditions;
  const ir::Scan& scan = *original.scan;
  const ScalarRef implied = ir::implied_index_conditions(statement_.build, scan);
  original.by_implied_conditions =
      implied == scan.filter || estimate_as_written(original).is_expensive_to_plan(costs_)
          ? &original
          : &planned(ir::with_filter_replaced(statement_.build, scan, implied)->as<ir::Scan>(), {});
  return *original.by_implied_conditions;
}

// Wraps the scan in a query of its own, and has the stock planner make its paths.
PlannedScan* TableAccess::plan(const ir::Scan& scan, Span<SortKey> order, const ir::hints::ScanChoice* choice) {
  const ServerTable& table = server_table(scan.table);
  auto* planned = ir::make<PlannedScan>(&scan, order, choice);
  ScanExpressions expression(statement_, scan.attributes);
  Query* query = table.make_query();
  const auto add_output = [&](ColumnId column, ScalarRef value) {
    planned->layout.push_back(column);
    const auto position = static_cast<AttrNumber>(planned->layout.size());
    query->targetList =
        lappend(query->targetList, makeTargetEntry(as<Expr>(expression(value)), position, nullptr, false));
  };
  for (const ColumnId column : scan.output) add_output(column, statement_.build.column(column));
  for (const ir::Item& item : scan.computed) add_output(item.column, item.value);
  for (const ScalarRef conjunct : without_false_equivalences(statement_.build, scan.filter)) {
    Node* condition = expression(conjunct);
    if (IsA(condition, TableSampleClause)) {
      rt_fetch(1, query->rtable)->tablesample = as<TableSampleClause>(condition);
    } else {
      query->jointree->quals = make_and_qual(query->jointree->quals, condition);
    }
  }
  add_sort_clause(statement_.build, query, planned->layout, order);
  if (scan.policy_use != ir::PolicyUse::tested) apply_policy_use(statement_.root, table, scan.policy_use, query);

  planned->params = expression.outer_params;
  if (choice != nullptr) choose_paths_below(statement_.root, choice, guide_->scan_choice(table));
  planned->stock = table.has_newer_constraints
                       ? plan_without_constraints(statement_, query, expression.all_params)
                       : ir::make<StockPlan>(statement_, query, expression.all_params, keep_fast_starts);
  choose_paths_below(statement_.root, nullptr, nullptr);
  if (table.in_union && table.has_checks && !table.has_newer_constraints && !scan.filter->is_literal() &&
      is_excluded_as_arm(planned->stock->root())) {
    ir::Scan nothing = scan;
    nothing.filter = statement_.build.boolean(false);
    return plan(statement_.build.node(std::move(nothing))->as<ir::Scan>(), order, choice);
  }
  collect_paths(*planned);
  // Each index takes about as long as the table itself.
  const PlannerInfo* root = planned->stock->root();
  for (const RelOptInfo* rel : Span<RelOptInfo*>(root->simple_rel_array, root->simple_rel_array_size)) {
    if (rel != nullptr) time_spent_ += costs_.effort.table_planning_cost * (1 + list_length(rel->indexlist));
  }
  if (table.statistics_root == nullptr) {
    table.statistics_root = planned->stock->root();
    RelOptInfo* rel = find_base_rel(table.statistics_root, 1);
    if (table.entry->inh) rel->tuples = std::max(rel->tuples, table.stored_rows);
  }
  return planned;
}

const ir::AccessPath* TableAccess::best_path(const ir::Scan& scan, const ir::Required& required) {
  if (!required.order.empty() && !may_be_sorted(scan, required.order[0].column)) return nullptr;
  const auto choice = choice_for(scan, required);
  if (!choice) return nullptr;
  PlannedScan& found = planned_in_any_null_order(scan, required.order, *choice);
  const bool partial = required.distribution == ir::Distribution::partial;
  const Vec<Path*>& paths = partial ? found.partial_paths : found.serial_paths;
  const auto rank = [&](const ir::AccessPath& path) {
    return std::tuple(path.defies_hint, path.disabled, path.price.at(required.fraction));
  };
  std::optional<ServerPath> best;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    ServerPath priced{price_path(found, paths[i], required, costs_), &found, partial, i};
    priced.price.expected.total = priced.price.expected.at(correction_for_ranges(scan, paths[i]));
    if (judge(priced, required) && (!best || rank(priced) < rank(*best))) best = priced;
  }
  return best ? ir::make<ServerPath>(*best) : nullptr;
}

TableAccess::Finished TableAccess::finish(const ir::AccessPath& chosen) {
  const auto& path = static_cast<const ServerPath&>(chosen);
  // A StockPlan can be finished only once. A scan that appears twice in the plan is planned again, so that each copy
  // has its own range-table entry and Params.
  PlannedScan& planned = path.planned->stock->is_finished()
                             ? *plan(*path.planned->scan, path.planned->order, path.planned->choice)
                             : *path.planned;
  const Vec<Path*>& paths = path.partial ? planned.partial_paths : planned.serial_paths;
  if (server_table(planned.scan->table).is_read_for_parent)
    compat::omit_permission_info(rt_fetch(1, planned.stock->root()->parse->rtable));
  Path* sequential = path.index ? nullptr : sequential_path(planned, path.partial);
  Plan* finished = planned.stock->finish(
      sequential != nullptr ? sequential : paths.at(std::min(path.index.value_or(0), paths.size() - 1)));
  if (planned.scan->policy_use == ir::PolicyUse::by_keys) remove_key_filters(planned.stock->root(), finished);
  return {finished, planned};
}

// A PlannerInfo in which the table is relation 1, for calling the server's estimators. It is that of the first scan of
// the table that was planned.
PlannerInfo* TableAccess::statistics_root(const ir::Table& table) {
  if (server_table(&table).statistics_root == nullptr) {
    planned(statement_.build.node(ir::Scan{&table, {}, {}, statement_.build.boolean(true)})->as<ir::Scan>(), {});
  }
  return server_table(&table).statistics_root;
}

}  // namespace pg
