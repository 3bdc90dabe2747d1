// Emits expressions, target lists and filters. A projection or a filter goes into the node below it wherever it can.
#include "ir/rewrite.h"
#include "pg/batch/plans.h"
#include "pg/emit/emitter.h"
#include "pg/support/tree_walk.h"

namespace pg {
namespace {

bool is_cheap_to_repeat(Node* node) {
  if (IsA(node, Var) || IsA(node, Const) || IsA(node, Param)) return true;
  // The executor computes equal aggregate or window calls only once.
  const bool is_shared = IsA(node, Aggref) || IsA(node, WindowFunc) || IsA(node, GroupingFunc);
  return is_shared && !contain_volatile_functions(node) && !contain_subplans(node);
}

// Whether the predicate may see any row without harm. An uncorrelated IN shows a row only to its comparison.
bool is_harmless(ScalarRef predicate) {
  if (predicate->has(Features::is_volatile | Features::fallible)) return false;
  if (predicate->is(ScalarKind::not_of)) return is_harmless(predicate->args[0]);
  const bool is_plain_in =
      predicate->is(ScalarKind::subquery) && predicate->args.size() == 1 && predicate->subquery->outer.empty();
  return !(is_plain_in ? predicate->args[0] : predicate)->has(Features::leaky);
}

// How many of a node's conditions come before the first expensive one. All of them if any is volatile.
int cheap_conditions(List* quals, const ir::CostParameters& costs) {
  if (contain_volatile_functions(as_node(quals))) return list_length(quals);
  int count = 0;
  for (Node* qual : each<Node>(quals)) {
    QualCost cost;
    cost_qual_eval_node(&cost, qual, nullptr);
    if (cost.per_tuple >= costs.expensive_cost()) break;
    ++count;
  }
  return count;
}

// Whether this kind of node tests its `qual`. A Result, for one, ignores it.
bool evaluates_qual(const Plan* plan) {
  return batch::is_batch_plan(plan) ||
         ir::contains(Span<NodeTag>{T_SeqScan, T_SampleScan, T_IndexScan, T_IndexOnlyScan, T_BitmapHeapScan, T_TidScan,
                                    T_TidRangeScan, T_SubqueryScan, T_FunctionScan, T_TableFuncScan, T_ValuesScan,
                                    T_CteScan, T_NamedTuplestoreScan, T_WorkTableScan, T_NestLoop, T_MergeJoin,
                                    T_HashJoin, T_Agg, T_WindowAgg},
                      plan->type);
}

// Tells the SubPlans of a condition that a null result counts as false. A hashed IN then need not search its table for
// partial matches with nulls.
void read_null_as_false(Node* node) {
  if (IsA(node, SubPlan)) as<SubPlan>(node)->unknownEqFalse = true;
  if (is_andclause(node) || is_orclause(node)) {
    for (Node* arg : each<Node>(as<BoolExpr>(node)->args)) read_null_as_false(arg);
  }
}

// Applies `read_null_as_false` to the `x` of each `coalesce(x, false)` in an expression.
struct CoalesceToFalseFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, CoalesceExpr) && list_length(as<CoalesceExpr>(node)->args) == 2) {
      const List* args = as<CoalesceExpr>(node)->args;
      if (equal(lsecond(args), makeBoolConst(false, false))) read_null_as_false(nth<Node>(args, 0));
    }
    return walk_children(node, *this);
  }
};

}  // namespace

Node* Emitter::expression(ScalarRef scalar, const Inputs& inputs) {
  Node* node = ServerCatalog::to_node(scalar, [&](ScalarRef leaf) {
    return leaf->is(ScalarKind::column) ? column_reference(leaf->column, inputs) : subquery(leaf, inputs);
  });
  if (!scalar->args.empty()) convert_saop_to_hashed_saop(node);
  if (scalar->has(Features::has_subplan)) CoalesceToFalseFinder{}(node);
  return node;
}

Node* Emitter::column_reference(ColumnId column, const Inputs& inputs) {
  const ir::Type& type = build.type(column);
  for (const Emitted* input : {inputs.outer, inputs.inner}) {
    if (input == nullptr || !ir::contains(input->layout, column)) continue;
    const AttrNumber position = input->position(column);
    if (inputs.fused) return as_node(nth<TargetEntry>(input->plan->targetlist, position - 1)->expr);
    Var* var =
        makeVar(input == inputs.outer ? OUTER_VAR : INNER_VAR, position, type.id, type.modifier, type.collation, 0);
    var->varnosyn = 0;
    var->varattnosyn = 0;
    return as_node(var);
  }
  Vec<ParamUse>& uses = source_of(column).uses;
  auto use = std::ranges::find(uses, column, &ParamUse::column);
  if (use == uses.end()) use = uses.insert(use, {column, statement.new_param(&type)});
  return as_node(flat_copy(use->param));
}

// The cost of one test of the predicate, its subqueries included, if that is expensive. Otherwise zero.
double Emitter::expense(ScalarRef predicate) const {
  double cost = predicate->cost;
  ir::visit_subqueries(predicate, [&](ScalarRef found) {
    if (found->has(Features::has_subplan)) cost += subqueries_.plan_in(current_->step, found).per_call;
  });
  return cost >= estimator.costs().expensive_cost() ? cost : 0;
}

// Expensive conditions go last, by their cost. Among the others, those that can fail follow the rest and keep their
// written order, as in the stock planner, and those with a SubPlan follow those.
List* Emitter::conditions(Span<ScalarRef> predicates, const Inputs& inputs) {
  Vec<ScalarRef> ordered;
  const auto rank = [&](ScalarRef p) {
    return std::tuple(expense(p), p->has(Features::has_subplan), p->has(Features::fallible),
                      p->has(Features::fallible) ? 0 : p->cost);
  };
  for (const ScalarRef predicate : predicates)
    ordered.insert(std::ranges::upper_bound(ordered, rank(predicate), {}, rank), predicate);
  List* quals = NIL;
  for (const ScalarRef predicate : ordered) {
    quals = lappend(quals, expression(predicate, inputs));
    read_null_as_false(static_cast<Node*>(llast(quals)));
  }
  return quals;
}

Emitted Emitter::with_targets(Plan* plan, Span<ir::Item> outputs, const Inputs& inputs) {
  Emitted emitted{plan};
  emitted.layout.reserve(outputs.size());
  List* targets = NIL;
  for (const auto& [column, value] : outputs) {
    emitted.layout.push_back(column);
    const auto position = static_cast<AttrNumber>(emitted.layout.size());
    targets = lappend(targets, makeTargetEntry(as<Expr>(expression(value, inputs)), position, nullptr, false));
    emitted.sealed |= value->has(Features::is_volatile);  // It must run even if nothing reads it.
  }
  plan->targetlist = targets;
  return emitted;
}

Emitted Emitter::passing_through(Plan* plan, const Emitted& input) {
  for (const TargetEntry* entry : each<TargetEntry>(input.plan->targetlist)) {
    Var* var = makeVarFromTargetEntry(OUTER_VAR, const_cast<TargetEntry*>(entry));
    var->varnosyn = 0;
    var->varattnosyn = 0;
    plan->targetlist = lappend(plan->targetlist, makeTargetEntry(as<Expr>(var), entry->resno, nullptr, false));
  }
  return {plan, input.layout};
}

Vec<ir::Item> Emitter::outputs_for(const ColumnSet& needed, Span<ir::Item> computed) const {
  Vec<ir::Item> outputs;
  for (const ColumnId column : needed - ir::columns_of(computed)) outputs.push_back({column, build.column(column)});
  for (const ir::Item& item : computed) {
    if (needed.contains(item.column) || item.value->has(Features::is_volatile | Features::returns_set))
      outputs.push_back(item);
  }
  // Follow the column order of the enclosing result, which then often needs no projection of its own.
  std::ranges::stable_sort(outputs, {},
                           [&](const ir::Item& item) { return ir::index_of(result_columns_, item.column); });
  return outputs;
}

// Whether a projection or filter may go into the input's top node. The expressions behind the `repeated` columns would
// then be evaluated a second time, so they must be cheap.
bool Emitter::can_fuse(const Emitted& input, const ColumnSet& repeated) const {
  // is_projection_capable_plan accepts an IncrementalSort, which cannot project.
  if (input.sealed || !is_projection_capable_plan(input.plan) || IsA(input.plan, IncrementalSort)) return false;
  for (std::size_t i = 0; i < input.layout.size(); ++i) {
    if (repeated.contains(input.layout[i]) &&
        !is_cheap_to_repeat(as_node(nth<TargetEntry>(input.plan->targetlist, static_cast<int>(i))->expr)))
      return false;
  }
  return true;
}

Emitted Emitter::project(Emitted input, Span<ir::Item> outputs) {
  ColumnSet passed;
  ColumnSet repeated;
  bool unchanged = outputs.size() == input.layout.size();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const ScalarRef value = outputs[i].value;
    const bool is_column = value->is(ScalarKind::column);
    unchanged = unchanged && is_column && value->column == input.layout[i];
    (is_column && !passed.contains(value->column) ? passed : repeated) |= value->columns;
  }
  if (unchanged) {
    for (std::size_t i = 0; i < outputs.size(); ++i) input.layout[i] = outputs[i].column;
    return input;
  }
  // A WindowAgg projects before it filters, so an expression in it would also run on the rows that its filter drops.
  const bool filters_last = IsA(input.plan, WindowAgg) && input.plan->qual != NIL;
  const auto computes = [](const ir::Item& output) { return !output.value->is(ScalarKind::column); };
  if (can_fuse(input, repeated) && !(filters_last && std::ranges::any_of(outputs, computes)))
    return with_targets(input.plan, outputs, {.outer = &input, .fused = true});
  return with_targets(as<Plan>(NEW_PLAN(*this, Result, input.plan)), outputs, {&input});
}

// Puts a SubqueryScan on top of the input, to hold a filter that the input's own node cannot.
Emitted Emitter::under_subquery_scan(const Emitted& input) {
  auto* scan = NEW_PLAN(*this, SubqueryScan, input.plan);
  scan->subplan = std::exchange(scan->scan.plan.lefttree, nullptr);
  Vec<ir::Attribute> attributes;
  for (const ColumnId column : input.layout) attributes.push_back({column, static_cast<int>(attributes.size() + 1)});
  return finish_scan(&scan->scan, make_entry(RTE_SUBQUERY, "subquery", input.layout), attributes);
}

// Joins the input to a single empty row, so that the NestLoop can hold a filter. This replaces a SubqueryScan over
// partial aggregate states: EXPLAIN must trace each state to its aggregate, and cannot see through a scan.
Emitted Emitter::joined_to_one_row(const Emitted& input) {
  auto* loop = NEW_PLAN(*this, NestLoop, input.plan);
  loop->join.jointype = JOIN_INNER;
  loop->join.inner_unique = true;
  loop->join.plan.righttree = as<Plan>(NEW_PLAN(*this, Result, nullptr));
  loop->join.plan.righttree->plan_rows = 1;
  return passing_through(&loop->join.plan, input);
}

Emitted Emitter::filter(Emitted input, Span<ScalarRef> predicates) {
  const ColumnSet available(input.layout);
  const ir::Split split = ir::split_conjuncts(build.all_of(predicates), [&](ScalarRef predicate) {
    return predicate->columns.intersects(available) || predicate->has(Features::is_volatile);
  });
  if (split.chosen.empty()) return gate(std::move(input), split.rest);
  if (IsA(input.plan, WindowAgg) && !input.sealed) add_run_conditions(input, split.chosen);

  // A run condition seals a window's target list, but the node can still take a filter.
  const bool was_sealed = input.sealed;
  input.sealed &= !IsA(input.plan, WindowAgg) || as<WindowAgg>(input.plan)->runCondition == NIL;
  if (!evaluates_qual(input.plan) || !can_fuse(input, build.all_of(split.chosen)->columns)) {
    input = carries_states ? joined_to_one_row(input) : under_subquery_scan(input);
  } else {
    input.sealed = was_sealed;
    if (IsA(input.plan, WindowAgg)) as<WindowAgg>(input.plan)->topWindow = true;
  }
  // The new conditions go after the node's own, which may be guards or come from a row-security policy. Only one that
  // may see any row goes before the expensive ones.
  List* own = input.plan->qual;
  const int cheap = cheap_conditions(own, estimator.costs());
  const ir::Split order = ir::split_conjuncts(build.all_of(split.chosen), [&](ScalarRef p) {
    return cheap < list_length(own) && is_harmless(p) && expense(p) == 0;
  });
  const Inputs fused{.outer = &input, .fused = true};
  List* quals = list_concat(list_truncate(list_copy(own), cheap), conditions(order.chosen, fused));
  input.plan->qual = list_concat(list_concat(quals, list_copy_tail(own, cheap)), conditions(order.rest, fused));
  return gate(std::move(input), split.rest);
}

Emitted Emitter::gate(Emitted input, Span<ScalarRef> predicates) {
  if (predicates.empty()) return input;
  auto* result = NEW_PLAN(*this, Result, input.plan);
  result->resconstantqual = as_node(conditions(predicates, {}));
  return passing_through(&result->plan, input);
}

Emitted Emitter::materialize(const Emitted& input) {
  return passing_through(as<Plan>(NEW_PLAN(*this, Material, input.plan)), input);
}

}  // namespace pg
