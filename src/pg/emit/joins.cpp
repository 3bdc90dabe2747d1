// Emits nested-loop, hash, merge and range joins.
#include "ir/predicate.h"
#include "ir/properties.h"
#include "pg/compat/plan_nodes.h"
#include "pg/emit/batches.h"
#include "pg/emit/registry.h"
#include "pg/execute/range_join.h"
#include "physical/operators/batch_hash_join.h"
#include "physical/operators/hash_join.h"
#include "physical/operators/merge_join.h"
#include "physical/operators/nested_loop.h"
#include "physical/operators/parameterised_loop.h"
#include "physical/operators/range_join.h"

extern "C" {
#include "access/amapi.h"
#include "access/genam.h"
#include "access/nbtree.h"
#include "access/stratnum.h"
#include "executor/nodeHash.h"
#include "utils/rel.h"
}

namespace pg {
namespace {

JoinType join_type(ir::JoinKind kind, bool swapped) {
  switch (kind) {
    case ir::JoinKind::inner: return JOIN_INNER;
    case ir::JoinKind::full: return JOIN_FULL;
    case ir::JoinKind::left: return swapped ? JOIN_RIGHT : JOIN_LEFT;
    case ir::JoinKind::semi: return swapped ? compat::right_semi_join : JOIN_SEMI;
    case ir::JoinKind::anti: break;
  }
  return swapped ? compat::right_anti_join : JOIN_ANTI;
}

// Returns a hash clause with the outer side's operand first, as the executor requires.
OpExpr* with_outer_first(Node* clause, bool is_outer_first) {
  if (!is_outer_first) {
    CommuteOpExpr(as<OpExpr>(clause));
    set_opfuncid(as<OpExpr>(clause));
  }
  return as<OpExpr>(clause);
}

// Returns a merge clause with the outer side's operand first. A B-tree equality need not declare a commutator, so the
// commuted operator is looked up in its family.
Node* merge_clause(Node* clause, Oid family, bool is_outer_first) {
  auto* equality = as<OpExpr>(clause);
  int strategy = 0;
  Oid outer = InvalidOid;
  Oid inner = InvalidOid;
  get_op_opfamily_properties(equality->opno, family, false, &strategy, &outer, &inner);
  if (!is_outer_first) {
    std::swap(outer, inner);
    equality->opno = get_opfamily_member(family, outer, inner, BTEqualStrategyNumber);
    equality->args = list_make2(lsecond(equality->args), linitial(equality->args));
  }
  // A family of several types may lack the operator or the comparison function for this pair of types.
  if (!OidIsValid(equality->opno) || !OidIsValid(get_opfamily_proc(family, outer, inner, BTORDER_PROC)))
    throw Unsupported{Reason::no_plan};
  equality->opfuncid = get_opcode(equality->opno);
  return clause;
}

// The row count to tell a Parallel Hash, capped so that it starts with a limited number of batches. It sets up every
// expected batch even if no row comes, which can take minutes after a gross overestimate. It adds batches when it runs
// out of memory.
double rows_to_expect(double rows, int width) {
  constexpr double most_batches = 256;
  constexpr double row_overhead = 40;  // Two headers and a bucket.
  return std::min(rows, most_batches * static_cast<double>(get_hash_memory_limit()) / (row_overhead + width));
}

// Whether an index scan supports mark and restore. The index need not be a B-tree: any scan is in order if its sort
// keys are constant.
template <class ScanOfIndex>
bool can_mark_in_index(const ScanOfIndex* scan) {
  Relation index = index_open(scan->indexid, AccessShareLock);
  const bool can_mark = index->rd_indam->ammarkpos != nullptr;
  index_close(index, NoLock);
  return can_mark && scan->indexorderby == NIL;
}

// Whether a merge join can rewind this inner node to a marked row. A scan then evaluates its expressions again, so
// volatile rows must come from a node that stores them.
bool can_mark_and_restore(const Plan* plan, bool is_volatile) {
  if (is_volatile) return IsA(plan, Sort) || IsA(plan, Material);
  if (IsA(plan, IndexScan)) return can_mark_in_index(as<IndexScan>(plan));
  if (IsA(plan, IndexOnlyScan)) return can_mark_in_index(as<IndexOnlyScan>(plan));
  return IsA(plan, Sort) || IsA(plan, Material);
}

// The steps that the emitters of all joins have in common. An emitter sets `outer` and `inner`, removes from `residual`
// the conjuncts that its algorithm tests, and passes its node to `finish`.
struct JoinParts {
  JoinParts(Emitter& emitter, const ir::JoinOperator& op, const PhysicalPlan& plan, const ColumnSet& returned)
      : emitter(emitter), plan(plan), join_(op.arguments()), returned_(returned) {
    needed = returned | join_.on->columns | plan.input(1).group->outer;
    for (const ScalarRef conjunct : ir::conjuncts(join_.on)) {
      const bool varies = conjunct->columns.intersects(plan.rel->columns) || conjunct->has(Features::is_volatile);
      (varies || join_.kind != ir::JoinKind::inner ? residual : one_time_).push_back(conjunct);
    }
  }

  Inputs inputs() const { return {&outer, &inner}; }
  bool is_right_unique() const { return ir::matches_at_most_once(plan.input(1).group, join_.on); }

  // Gives the node its inputs, join type, condition and target list. `swapped` says that the executor's outer side is
  // the right input.
  Emitted finish(Join* join, bool is_inner_unique, bool swapped = false) {
    join->plan.lefttree = outer.plan;
    join->plan.righttree = inner.plan;
    join->jointype = join_type(join_.kind, swapped);
    join->inner_unique = is_inner_unique;
    join->joinqual = emitter.conditions(residual, inputs());
    return gated(with_outputs(&join->plan));
  }

  Emitted with_outputs(Plan* join) const {
    return emitter.with_targets(join, emitter.outputs_for(returned_), inputs());
  }

  // Puts the conjuncts that are the same for all rows on top of the finished join.
  Emitted gated(Emitted emitted) const {
    emitter.set_estimates(emitted, plan);
    return emitter.gate(std::move(emitted), one_time_);
  }

  Emitter& emitter;
  const PhysicalPlan& plan;
  ColumnSet needed;         // The columns to ask of the inputs.
  Vec<ScalarRef> residual;  // The conjuncts that the algorithm leaves to the join's own test.
  Emitted outer{};
  Emitted inner{};

 private:
  const ir::JoinArguments& join_;
  const ColumnSet& returned_;
  Vec<ScalarRef> one_time_;  // The conjuncts that are the same for all rows.
};

// Emits a NestLoop, with a Param for each outer column that the inner side reads. `cache` may put a Material or a
// Memoize on top of the inner side.
Emitted emit_loop(JoinParts& parts, bool is_inner_unique, FunctionRef<Emitted(const Emitted&)> cache) {
  Emitter& emitter = parts.emitter;
  const PhysicalPlan& plan = parts.plan;
  parts.outer = emitter.emit_input(plan, 0, parts.needed);
  emitter.skip_projection(parts.outer);
  ParamSource source{plan.input(0).group->columns};
  emitter.param_sources.push_back(&source);
  parts.inner = cache(emitter.emit_narrow(plan, 1, parts.needed));
  emitter.param_sources.pop_back();

  auto* loop = NEW_PLAN(emitter, NestLoop, nullptr);
  for (const auto& [column, param] : source.uses) {
    NestLoopParam* setter = makeNode(NestLoopParam);
    setter->paramno = param->paramid;
    setter->paramval = castNode(Var, emitter.column_reference(column, {&parts.outer}));
    loop->nestParams = lappend(loop->nestParams, setter);
  }
  return parts.finish(&loop->join, is_inner_unique);
}

// Puts a Memoize on a loop's inner side, keyed by the loop's Params. An input that reads none is returned as it is.
Emitted memoize(Emitter& emitter, const Emitted& input, double entries, bool is_single_row) {
  const Vec<ParamUse>& uses = emitter.param_sources.back()->uses;
  if (uses.empty()) return input;
  auto* cache = NEW_PLAN(emitter, Memoize, input.plan);
  cache->hashOperators = new_array<Oid>(uses.size());
  cache->collations = new_array<Oid>(uses.size());
  ColumnSet keys;
  for (const auto& [column, param] : uses) {
    cache->keyparamids = bms_add_member(cache->keyparamids, param->paramid);
    if (keys.contains(column)) continue;
    keys.add(column);
    const ServerType& type = server_type(&emitter.build.type(column));
    cache->hashOperators[cache->numKeys] = type.equal;
    cache->collations[cache->numKeys++] = type.collation;
    cache->param_exprs = lappend(cache->param_exprs, flat_copy(param));
    cache->binary_mode |= !type.equal_is_identical;
  }
  cache->singlerow = is_single_row;
  cache->est_entries = static_cast<uint32>(std::min(entries, 1e9));
  return emitter.passing_through(&cache->plan, input);
}

Emitted emit_nested_loop(Emitter& emitter, const ir::NestedLoop& op, const PhysicalPlan& plan,
                         const ColumnSet& needed) {
  JoinParts parts(emitter, op, plan, needed);
  return emit_loop(parts, /*is_inner_unique=*/false,
                   [&](const Emitted& inner) { return op.materializes() ? emitter.materialize(inner) : inner; });
}

Emitted emit_parameterised_loop(Emitter& emitter, const ir::ParameterisedLoop& op, const PhysicalPlan& plan,
                                const ColumnSet& needed) {
  JoinParts parts(emitter, op, plan, needed);
  const bool is_inner_unique = plan.input(1).group->properties().max_rows <= 1;
  // If the loop never asks for a second row, a cache entry is complete with the first.
  const bool is_single_row = is_inner_unique || !ir::returns_right(op.arguments().kind);
  return emit_loop(parts, is_inner_unique, [&](const Emitted& inner) {
    return op.memoizes() ? memoize(emitter, inner, op.cache_entries, is_single_row) : inner;
  });
}

Emitted emit_hash_join(Emitter& emitter, const ir::HashJoin& op, const PhysicalPlan& plan, const ColumnSet& needed) {
  JoinParts parts(emitter, op, plan, needed);
  const std::size_t build_side = op.build_input();
  const bool swapped = op.variant.builds_left;
  parts.outer = emitter.emit_narrow(plan, 1 - build_side, parts.needed);
  const Emitted table = emitter.emit_narrow(plan, build_side, parts.needed);
  if (!op.spills) emitter.skip_projection(parts.outer);

  auto* hash = NEW_PLAN(emitter, Hash, table.plan);
  hash->plan.startup_cost = hash->plan.total_cost;
  hash->rows_total = rows_to_expect(emitter.estimator.rows(plan.input(build_side).group), table.plan->plan_width);
  parts.inner = emitter.passing_through(&hash->plan, table);
  auto* join = NEW_PLAN(emitter, HashJoin, nullptr);
  hash->plan.parallel_aware = join->join.plan.parallel_aware = op.variant.is_shared;

  for (const auto& [conjunct, left, right] : op.arguments().keys) {
    std::erase(parts.residual, conjunct);
    const ScalarRef probe_key = swapped ? right : left;
    OpExpr* clause = with_outer_first(emitter.expression(conjunct, parts.inputs()), probe_key == conjunct->args[0]);
    join->hashclauses = lappend(join->hashclauses, clause);
    join->hashoperators = lappend_oid(join->hashoperators, clause->opno);
    join->hashcollations = lappend_oid(join->hashcollations, clause->inputcollid);
    join->hashkeys = lappend(join->hashkeys, linitial(clause->args));
    hash->hashkeys = lappend(hash->hashkeys, emitter.expression(swapped ? left : right, {&table}));
  }
  return parts.finish(&join->join, !swapped && parts.is_right_unique(), swapped);
}

Emitted emit_batch_hash_join(Emitter& emitter, const ir::BatchHashJoin& op, const PhysicalPlan& plan,
                             const ColumnSet& needed) {
  JoinParts parts(emitter, op, plan, needed);
  const bool swapped = op.variant.builds_left;
  parts.outer = emitter.emit_narrow(plan, 1 - op.build_input(), parts.needed);
  parts.inner = emitter.emit_narrow(plan, op.build_input(), parts.needed);
  auto* join = NEW_PLAN(emitter, CustomScan, parts.outer.plan);
  join->scan.plan.righttree = parts.inner.plan;
  store_settings(join, batch::HashJoinSettings{op.arguments().kind, swapped, !swapped && parts.is_right_unique(),
                                               op.probes_first(plan), parts.outer.plan->plan_rows});
  BatchExpressions expressions;
  for (const auto& [conjunct, left, right] : op.arguments().keys) {
    std::erase(parts.residual, conjunct);
    const bool is_probe_first = (swapped ? right : left) == conjunct->args[0];
    expressions.hash_clauses = lappend(expressions.hash_clauses,
                                       with_outer_first(emitter.expression(conjunct, parts.inputs()), is_probe_first));
  }
  expressions.conditions = emitter.conditions(parts.residual, parts.inputs());
  return parts.gated(finish_batch_node(parts.with_outputs(&join->scan.plan), batch::hash_join_methods, expressions));
}

Emitted emit_merge_join(Emitter& emitter, const ir::MergeJoin& op, const PhysicalPlan& plan, const ColumnSet& needed) {
  JoinParts parts(emitter, op, plan, needed);
  const bool is_inner_unique = parts.is_right_unique();
  const Span<ScalarRef> clauses = op.keys->clauses;
  std::erase_if(parts.residual, [&](ScalarRef conjunct) { return ir::contains(clauses, conjunct); });
  auto* join = NEW_PLAN(emitter, MergeJoin, nullptr);
  // If an outer row needs only its first match, the inner side never has to be rewound.
  join->skip_mark_restore = parts.residual.empty() && (is_inner_unique || !ir::returns_right(op.arguments().kind));
  parts.outer = emitter.emit_input(plan, 0, parts.needed);
  parts.inner = emitter.emit_narrow(plan, 1, parts.needed);
  if (!join->skip_mark_restore &&
      !can_mark_and_restore(parts.inner.plan, plan.input(1).group->has(Features::is_volatile)))
    parts.inner = emitter.materialize(parts.inner);

  join->mergeFamilies = new_array<Oid>(clauses.size());
  join->mergeCollations = new_array<Oid>(clauses.size());
  join->mergeNullsFirst = new_array<bool>(clauses.size());
  compat::allocate_merge_directions(join, clauses.size());
  for (std::size_t i = 0; i < clauses.size(); ++i) {
    const SortKey& key = op.keys->left[i];
    const bool outer_first = clauses[i]->args[0]->columns.contains(key.column);
    const ir::Function& test = *clauses[i]->function;
    const Oid family = join->mergeFamilies[i] = key.custom_operator != InvalidOid ? test.merge_family : test.family;
    join->mergeclauses =
        lappend(join->mergeclauses, merge_clause(emitter.expression(clauses[i], parts.inputs()), family, outer_first));
    join->mergeCollations[i] = test.collation;
    join->mergeNullsFirst[i] = key.nulls_first;
    compat::set_merge_direction(join, i, key.descending);
  }
  return parts.finish(&join->join, is_inner_unique);
}

InequalitySettings settings_of(const ir::Inequality& test) {
  const auto operand = [](const ir::Inequality::Operand& from) {
    return OperandSettings{from.reading, from.type, from.failure == ir::Failure::catchable};
  };
  return {operand(test.lesser), operand(test.greater), test.family, test.collation, test.is_strict};
}

Emitted emit_range_join(Emitter& emitter, const ir::RangeJoin& op, const PhysicalPlan& plan, const ColumnSet& needed) {
  JoinParts parts(emitter, op, plan, needed);
  const std::size_t built = op.build_input();
  const std::size_t probing = 1 - built;
  const ir::RangeCondition& range = op.keys->condition;
  parts.outer = emitter.emit_narrow(plan, probing, parts.needed);
  parts.inner = emitter.emit_narrow(plan, built, parts.needed);

  RangeJoinExpressions expressions;
  ColumnSet read_by_build_keys;
  for (const std::size_t side : {probing, built}) {
    for (const ScalarRef end : {range.low(side).value, range.high(side).value}) {
      expressions.ends = lappend(expressions.ends, emitter.expression(end, parts.inputs()));
      if (side == built) read_by_build_keys |= end->columns;
    }
  }
  for (const auto& [conjunct, left, right] : op.arguments().keys) {
    std::erase(parts.residual, conjunct);
    read_by_build_keys |= (built == 0 ? left : right)->columns;
    const bool is_probe_first = (built == 0 ? right : left) == conjunct->args[0];
    expressions.hash_clauses = lappend(expressions.hash_clauses,
                                       with_outer_first(emitter.expression(conjunct, parts.inputs()), is_probe_first));
  }
  std::erase_if(parts.residual, [&](ScalarRef conjunct) { return range.decides(conjunct); });
  expressions.range_clauses = emitter.conditions(range.sources(), parts.inputs());
  expressions.residual = emitter.conditions(parts.residual, parts.inputs());

  auto* join = NEW_PLAN(emitter, CustomScan, parts.outer.plan);
  join->scan.plan.righttree = parts.inner.plan;
  join->methods = &range_join_methods;
  join->flags = CUSTOMPATH_SUPPORT_PROJECTION;
  join->custom_exprs = expressions.as_list();
  const bool keys_read_params = !read_by_build_keys.is_subset_of(plan.input(built).group->columns) ||
                                op.arguments().on->has(Features::has_subquery);
  store_settings(join, RangeJoinSettings{op.arguments().kind, op.variant.builds_left, keys_read_params,
                                         settings_of(range.limits[built]), settings_of(range.limits[probing])});
  return parts.gated(parts.with_outputs(&join->scan.plan));
}

const Emits<ir::NestedLoop, emit_nested_loop> nested_loop_emitter;
const Emits<ir::ParameterisedLoop, emit_parameterised_loop> parameterised_loop_emitter;
const Emits<ir::HashJoin, emit_hash_join> hash_join_emitter;
const Emits<ir::BatchHashJoin, emit_batch_hash_join> batch_hash_join_emitter;
const Emits<ir::MergeJoin, emit_merge_join> merge_join_emitter;
const Emits<ir::RangeJoin, emit_range_join> range_join_emitter;

}  // namespace
}  // namespace pg
