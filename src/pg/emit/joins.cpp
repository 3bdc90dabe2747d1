// Nested-loop, hash and merge joins.
#include "ir/predicate.h"
#include "ir/rewrite.h"
#include "pg/compat/plan_nodes.h"
#include "pg/emit/emitter.h"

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

// The executor wants the outer side's operand first.
OpExpr* with_outer_first(Node* clause, bool is_already) {
  if (!is_already) {
    CommuteOpExpr(as<OpExpr>(clause));
    set_opfuncid(as<OpExpr>(clause));
  }
  return as<OpExpr>(clause);
}

// The equality of a B-tree family need not name its commutator, so that is taken from the family.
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
  // A family of several types may be incomplete.
  if (!OidIsValid(equality->opno) || !OidIsValid(get_opfamily_proc(family, outer, inner, BTORDER_PROC)))
    throw Unsupported{Reason::no_plan};
  equality->opfuncid = get_opcode(equality->opno);
  return clause;
}

// A Parallel Hash sets up the buckets of every batch that it is told to expect, even if no row ever comes: a wild
// estimate can make that take minutes. It adds batches when it runs out of room, so it is told of a limited number.
double rows_to_expect(double rows, int width) {
  constexpr double most_batches = 256;
  constexpr double row_overhead = 40;  // Two headers and a bucket.
  return std::min(rows, most_batches * static_cast<double>(get_hash_memory_limit()) / (row_overhead + width));
}

// Any kind of index may be here, as rows whose keys are constant are in order already.
template <class ScanOfIndex>
bool can_mark_in_index(const ScanOfIndex* scan) {
  Relation index = index_open(scan->indexid, AccessShareLock);
  const bool can_mark = index->rd_indam->ammarkpos != nullptr;
  index_close(index, NoLock);
  return can_mark && scan->indexorderby == NIL;
}

// Going back in a scan runs its expressions again.
bool can_mark_and_restore(const Plan* plan, bool is_volatile) {
  if (is_volatile) return IsA(plan, Sort) || IsA(plan, Material);
  if (IsA(plan, IndexScan)) return can_mark_in_index(as<IndexScan>(plan));
  if (IsA(plan, IndexOnlyScan)) return can_mark_in_index(as<IndexOnlyScan>(plan));
  return IsA(plan, Sort) || IsA(plan, Material);
}

}  // namespace

struct Emitter::JoinParts {
  const PhysicalPlan& plan;
  ir::JoinKind kind;
  ColumnSet needed;         // From the inputs.
  Vec<ScalarRef> residual;  // What the algorithm leaves to the join's own test.
  Emitted outer{};
  Emitted inner{};

  Inputs inputs() const { return {&outer, &inner}; }
};

Emitted Emitter::emit_join(const PhysicalPlan& plan, const ColumnSet& needed) {
  const ir::JoinMember logical = *ir::as_any_join(plan.rel);
  const ir::Split split = ir::split_conjuncts(logical.on, [&](ScalarRef conjunct) {
    return logical.kind != ir::JoinKind::inner || conjunct->columns.intersects(plan.rel->columns) ||
           conjunct->has(Features::is_volatile);
  });
  JoinParts parts{plan, logical.kind, needed | logical.on->columns | plan.rel->right()->outer, split.chosen};
  const ir::Algorithm algorithm = plan.step.algorithm;
  Join* join = algorithm == ir::Algorithm::nested_loop  ? nested_loop(parts)
               : algorithm == ir::Algorithm::merge_join ? merge_join(parts)
                                                        : hash_join(parts);
  join->plan.lefttree = parts.outer.plan;
  join->plan.righttree = parts.inner.plan;
  join->jointype = join_type(logical.kind, algorithm == ir::Algorithm::right_hash_join);
  join->inner_unique = plan.step.inner_unique;
  join->joinqual = conditions(parts.residual, parts.inputs());
  Emitted emitted = with_targets(&join->plan, outputs_for(needed), parts.inputs());
  set_estimates(emitted, plan);
  return gate(std::move(emitted), split.rest);
}

Join* Emitter::nested_loop(JoinParts& parts) {
  const PhysicalPlan& plan = parts.plan;
  parts.outer = emit_input(plan, 0, parts.needed);
  skip_projection(parts.outer);
  ParamSource source{plan.rel->left()->columns};
  param_sources_.push_back(&source);
  parts.inner = emit_narrow(plan, 1, parts.needed);
  if (plan.step.cache == ir::InnerCache::material) parts.inner = materialize(parts.inner);
  if (plan.step.cache == ir::InnerCache::memoize) parts.inner = memoize(parts.inner, plan);
  param_sources_.pop_back();

  auto* loop = NEW_PLAN(NestLoop, nullptr);
  for (const auto& [column, param] : source.uses) {
    NestLoopParam* setter = makeNode(NestLoopParam);
    setter->paramno = param->paramid;
    setter->paramval = castNode(Var, column_reference(column, {&parts.outer}));
    loop->nestParams = lappend(loop->nestParams, setter);
  }
  return &loop->join;
}

Emitted Emitter::materialize(const Emitted& input) {
  return passing_through(as<Plan>(NEW_PLAN(Material, input.plan)), input);
}

Emitted Emitter::memoize(const Emitted& input, const PhysicalPlan& join) {
  const Vec<ParamUse>& uses = param_sources_.back()->uses;
  if (uses.empty()) return input;
  auto* cache = NEW_PLAN(Memoize, input.plan);
  cache->hashOperators = new_array<Oid>(uses.size());
  cache->collations = new_array<Oid>(uses.size());
  ColumnSet keys;
  for (const auto& [column, param] : uses) {
    cache->keyparamids = bms_add_member(cache->keyparamids, param->paramid);
    if (keys.contains(column)) continue;
    keys.add(column);
    const ServerType& type = server_type(&build_.type(column));
    cache->hashOperators[cache->numKeys] = type.equal;
    cache->collations[cache->numKeys++] = type.collation;
    cache->param_exprs = lappend(cache->param_exprs, flat_copy(param));
    cache->binary_mode |= !type.equal_is_identical;
  }
  // The loop will not ask for a second row, so the entry is complete with the first.
  cache->singlerow = join.step.inner_unique || !ir::returns_right(ir::as_any_join(join.rel)->kind);
  cache->est_entries = static_cast<uint32>(std::min(join.step.groups, 1e9));
  return passing_through(&cache->plan, input);
}

Join* Emitter::hash_join(JoinParts& parts) {
  const PhysicalPlan& plan = parts.plan;
  const std::size_t build_side = plan.step.algorithm == ir::Algorithm::right_hash_join ? 0 : 1;
  parts.outer = emit_narrow(plan, 1 - build_side, parts.needed);
  const Emitted table = emit_narrow(plan, build_side, parts.needed);
  if (!plan.step.spills) skip_projection(parts.outer);

  auto* hash = NEW_PLAN(Hash, table.plan);
  hash->plan.startup_cost = hash->plan.total_cost;
  hash->rows_total = rows_to_expect(estimator_.rows(plan.rel->inputs[build_side]), table.plan->plan_width);
  parts.inner = passing_through(&hash->plan, table);
  auto* join = NEW_PLAN(HashJoin, nullptr);
  hash->plan.parallel_aware = join->join.plan.parallel_aware = plan.step.parallel_aware;

  for (const ScalarRef conjunct : std::exchange(parts.residual, {})) {
    const auto key =
        ir::hash_key(conjunct, plan.rel->inputs[1 - build_side]->columns, plan.rel->inputs[build_side]->columns);
    if (!key) {
      parts.residual.push_back(conjunct);
      continue;
    }
    OpExpr* clause = with_outer_first(expression(conjunct, parts.inputs()), key->left == conjunct->args[0]);
    join->hashclauses = lappend(join->hashclauses, clause);
    join->hashoperators = lappend_oid(join->hashoperators, clause->opno);
    join->hashcollations = lappend_oid(join->hashcollations, clause->inputcollid);
    join->hashkeys = lappend(join->hashkeys, linitial(clause->args));
    hash->hashkeys = lappend(hash->hashkeys, expression(key->right, {&table}));
  }
  return &join->join;
}

Join* Emitter::merge_join(JoinParts& parts) {
  const PhysicalPlan& plan = parts.plan;
  const Span<ScalarRef> clauses = plan.step.merge_clauses;
  std::erase_if(parts.residual, [&](ScalarRef conjunct) { return ir::contains(clauses, conjunct); });
  auto* join = NEW_PLAN(MergeJoin, nullptr);
  // If the first match settles an outer row, the inner side never has to go back.
  join->skip_mark_restore = parts.residual.empty() && (plan.step.inner_unique || !ir::returns_right(parts.kind));
  parts.outer = emit_input(plan, 0, parts.needed);
  parts.inner = emit_narrow(plan, 1, parts.needed);
  if (!join->skip_mark_restore &&
      !can_mark_and_restore(parts.inner.plan, plan.rel->right()->has(Features::is_volatile)))
    parts.inner = materialize(parts.inner);

  join->mergeFamilies = new_array<Oid>(clauses.size());
  join->mergeCollations = new_array<Oid>(clauses.size());
  join->mergeNullsFirst = new_array<bool>(clauses.size());
  compat::allocate_merge_directions(join, clauses.size());
  for (std::size_t i = 0; i < clauses.size(); ++i) {
    const SortKey& key = plan.step.merge_order[i];
    const bool outer_first = clauses[i]->args[0]->columns.contains(key.column);
    const Oid family = join->mergeFamilies[i] = clauses[i]->function->family;
    join->mergeclauses =
        lappend(join->mergeclauses, merge_clause(expression(clauses[i], parts.inputs()), family, outer_first));
    join->mergeCollations[i] = clauses[i]->function->collation;
    join->mergeNullsFirst[i] = key.nulls_first;
    compat::set_merge_direction(join, i, key.descending);
  }
  return &join->join;
}

}  // namespace pg
