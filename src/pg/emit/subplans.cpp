// Emits the subqueries that remain inside expressions, as InitPlans and SubPlans.
#include "pg/access/scan_nodes.h"
#include "pg/access/stable_calls.h"
#include "pg/compat/plan_nodes.h"
#include "pg/emit/emitter.h"
#include "pg/support/tree_walk.h"
#include "stats/estimator.h"

extern "C" {
#include "executor/executor.h"
}

namespace pg {
namespace {

SubLinkType link_type(ir::SubqueryKind kind) {
  constexpr SubLinkType types[] = {EXISTS_SUBLINK, EXPR_SUBLINK, ARRAY_SUBLINK,
                                   ANY_SUBLINK,    ALL_SUBLINK,  ROWCOMPARE_SUBLINK};
  return types[static_cast<int>(kind)];
}

List* ids_of(Span<Param*> params) {
  List* ids = NIL;
  for (const Param* param : params) ids = lappend_int(ids, param->paramid);
  return ids;
}

void set_results(SubPlan* initplan, Span<Param*> results) {
  initplan->setParam = ids_of(results);
  compat::name_initplan_results(initplan, results);
}

struct CallReplacer {
  const List* calls;
  const List* results;

  Node* operator()(Node* node) const {
    for (int i = 0; i < list_length(calls); ++i) {
      if (equal(node, list_nth(calls, i))) return as_node(flat_copy(nth<Param>(results, i)));
    }
    return map_children(node, *this);
  }
};

}  // namespace

SubPlan* CteSlot::producer() const {
  SubPlan* initplan = makeNode(SubPlan);
  initplan->subLinkType = CTE_SUBLINK;
  initplan->plan_id = plan_id;
  initplan->plan_name = psprintf("CTE %s", cte->name);
  initplan->setParam = list_make1_int(param);
  return initplan;
}

ParamSource& Emitter::source_of(ColumnId column) {
  for (auto source = param_sources.rbegin(); source != param_sources.rend(); ++source) {
    if ((*source)->columns.contains(column)) return **source;
  }
  throw ir::InternalError{"an expression reads a column that nothing supplies"};
}

int Emitter::add_subplan(Plan* plan) {
  plan->parallel_safe = in_worker;  // Only parallel-safe subplans are sent to the workers.
  return own_subplans_.emplace_back(statement.add_subplan(plan));
}

SubPlan* Emitter::make_subplan(SubLinkType type, Plan* plan, bool is_initplan) {
  SubPlan* subplan = makeNode(SubPlan);
  subplan->subLinkType = type;
  subplan->plan_id = add_subplan(plan);
  subplan->plan_name = psprintf("%s %d", is_initplan ? "InitPlan" : "SubPlan", subplan->plan_id);
  subplan->parallel_safe = in_worker;
  const Node* first = plan->targetlist == NIL ? nullptr : as_node(nth<TargetEntry>(plan->targetlist, 0)->expr);
  subplan->firstColType = first == nullptr ? VOIDOID : exprType(first);
  subplan->firstColTypmod = exprTypmod(first);
  subplan->firstColCollation = exprCollation(first);
  return subplan;
}

void Emitter::require_initplan(ScalarRef scalar) {
  const Span<Param*> results = statement.results_of(scalar);
  for (const SubPlan* known : each<SubPlan>(statement_initplans_)) {
    if (linitial_int(known->setParam) == results[0]->paramid) return;
  }
  const bool was_in_worker = std::exchange(in_worker, false);
  SubPlan* initplan =
      make_subplan(link_type(scalar->subquery_kind),
                   emit(*subqueries_.plan_in(current_->step, scalar).plan, scalar->subquery->columns).plan,
                   /*is_initplan=*/true);
  in_worker = was_in_worker;
  set_results(initplan, results);
  statement_initplans_ = lappend(statement_initplans_, initplan);
}

// The result of an InitPlan that computes the value. The leader's scans share one. A scan below a Gather has its own,
// which each process runs when it needs it: a Gather would run a shared one before any row had asked for it.
Param* Emitter::initplan_for(Node* value, Plan* scan) {
  for (const auto& [call, result] : stable_calls_) {
    if (!in_worker && equal(call, value)) return flat_copy(result);
  }
  auto* row = NEW_PLAN(*this, Result, nullptr);
  row->plan.plan_rows = 1;
  row->plan.targetlist = list_make1(makeTargetEntry(as<Expr>(value), 1, nullptr, false));
  SubPlan* initplan = make_subplan(EXPR_SUBLINK, &row->plan, /*is_initplan=*/true);
  Param* result = statement.new_param(statement.catalog.type_of(value));
  set_results(initplan, {result});
  List*& owner = in_worker ? scan->initPlan : statement_initplans_;
  owner = lappend(owner, initplan);
  if (!in_worker) stable_calls_.emplace_back(value, result);
  return result;
}

void Emitter::call_stable_functions_once(Plan* scan) {
  if (calls_volatile_) return;
  List* calls = NIL;
  visit_scan_nodes(scan, [&](Plan* node) {
    if (!IsA(node, ForeignScan))
      calls = list_concat_unique(calls, stable_calls_in(as_node(node->qual), estimator.costs()));
  });
  if (calls == NIL) return;
  List* results = NIL;
  for (Node* call : each<Node>(calls)) results = lappend(results, initplan_for(call, scan));
  visit_scan_nodes(scan, [&](Plan* node) {
    if (!IsA(node, ForeignScan)) node->qual = as<List>(CallReplacer{calls, results}(as_node(node->qual)));
  });
}

// Emits a subquery, and returns the expression for its result: a SubPlan, or one over an InitPlan's Params.
Node* Emitter::subquery(ScalarRef scalar, const Inputs& inputs) {
  const auto value_of = [&](Span<Param*> results) {
    return statement.result_expression(scalar, results, [&](ScalarRef leaf) { return expression(leaf, inputs); });
  };
  if (!scalar->has(Features::has_subplan)) {
    require_initplan(scalar);
    return value_of(statement.results_of(scalar));
  }

  const ir::SubqueryPlan& chosen = subqueries_.plan_in(current_->step, scalar);
  ParamSource source;
  for (const Emitted* input : {inputs.outer, inputs.inner}) {
    if (input != nullptr) source.columns |= ColumnSet(input->layout);
  }
  param_sources.push_back(&source);
  Emitted emitted = emit(*chosen.plan, scalar->subquery->columns);
  param_sources.pop_back();

  // A subquery that reads no column of this node's inputs can keep its result until the Params from further out change.
  const bool same_for_all_rows = source.uses.empty();
  if (same_for_all_rows && scalar->args.empty() && !in_worker) {
    const Vec<Param*> results = statement.new_results(scalar);
    SubPlan* initplan = make_subplan(link_type(scalar->subquery_kind), emitted.plan, /*is_initplan=*/true);
    set_results(initplan, results);
    local_initplans_ = lappend(local_initplans_, initplan);
    return value_of(results);
  }
  const bool hashed = same_for_all_rows && chosen.hashable;
  if (same_for_all_rows && !hashed && !ExecMaterializesOutput(nodeTag(emitted.plan))) emitted = materialize(emitted);
  SubPlan* subplan = make_subplan(link_type(scalar->subquery_kind), emitted.plan, /*is_initplan=*/false);
  subplan->useHashTable = hashed;
  if (same_for_all_rows && !hashed)
    statement.glob->rewindPlanIDs = bms_add_member(statement.glob->rewindPlanIDs, subplan->plan_id);
  for (const auto& [column, param] : source.uses) {
    subplan->parParam = lappend_int(subplan->parParam, param->paramid);
    subplan->args = lappend(subplan->args, column_reference(column, inputs));
  }
  if (!scalar->args.empty()) {
    const Vec<Param*> results = statement.new_results(scalar);
    subplan->paramIds = ids_of(results);
    subplan->testexpr = value_of(results);
  }
  return as_node(subplan);
}

}  // namespace pg
