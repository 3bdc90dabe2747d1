// The members of Scope (scope.h) that translate UNION, INTERSECT and EXCEPT, including the UNION of a recursive CTE.
#include "pg/translate/scope.h"

extern "C" {
#include "optimizer/tlist.h"
}

namespace pg {
namespace {

ir::SetKind kind_of(const SetOperationStmt* set) {
  if (set->op == SETOP_INTERSECT) return set->all ? ir::SetKind::intersect_all : ir::SetKind::intersect;
  if (set->op == SETOP_EXCEPT) return set->all ? ir::SetKind::except_all : ir::SetKind::except;
  return ir::SetKind::union_all;
}

}  // namespace

// Translates one arm of a set operation, and casts its columns to exactly the operation's types and collations. A
// filter or a sort order then means the same above and below the operation.
Block Scope::set_operation_arm(Node* node, const SetOperationStmt* parent) {
  Block arm = set_operation(node);
  Vec<ir::Item> casts;
  for (int i = 0; i < list_length(parent->colTypes); ++i) {
    arm.outputs[i] =
        as_type(*arm.outputs[i], list_nth_oid(parent->colTypes, i), list_nth_oid(parent->colCollations, i), casts);
  }
  arm.rel = build_.project(std::move(casts), arm.rel);
  return arm;
}

// Translates the arms of nested UNIONs into one flat list, as far as they have the same column types and the result is
// unchanged.
void Scope::add_union_arms(Node* node, const SetOperationStmt* top, Vec<Block>& arms) {
  ir::check_interrupts();
  const auto* set = IsA(node, SetOperationStmt) ? as<SetOperationStmt>(node) : nullptr;
  if (set == nullptr || set->op != SETOP_UNION || (top->all && !set->all) || !equal(set->colTypes, top->colTypes) ||
      !equal(set->colCollations, top->colCollations)) {
    return arms.push_back(set_operation_arm(node, top));
  }
  add_union_arms(set->larg, top, arms);
  add_union_arms(set->rarg, top, arms);
}

Block Scope::set_operation(Node* node) {
  ir::check_interrupts();
  if (IsA(node, RangeTblRef)) {
    Block arm = Scope(statement_, entry(as<RangeTblRef>(node)->rtindex)->subquery, this).translate({0});
    arm.is_sequence |= !arm.order.empty();
    if (!arm.order.empty()) arm.rel = build_.node(ir::Sort{std::exchange(arm.order, {})}, {arm.rel});
    return arm;
  }

  const auto* set = as<SetOperationStmt>(node);
  CteState* recursion = node == query_->setOperations ? defines_recursion_ : nullptr;
  Vec<Block> arms;
  if (set->op == SETOP_UNION && recursion == nullptr) {
    add_union_arms(node, set, arms);
  } else {
    arms.push_back(set_operation_arm(set->larg, set));
    if (recursion != nullptr) recursion->round = build_.new_column({statement_.catalog.boolean_type(), "round"});
    arms.push_back(set_operation_arm(set->rarg, set));
  }

  Block block;
  ir::SetOp op{kind_of(set)};
  for (int i = 0; i < list_length(set->colTypes); ++i) {
    const ir::Type* type = statement_.catalog.type(list_nth_oid(set->colTypes, i), list_nth_int(set->colTypmods, i),
                                                   list_nth_oid(set->colCollations, i));
    const ir::Column& first = build_.info(*arms[0].outputs[i]);
    op.columns.push_back(build_.new_column({type, first.name, nullptr, first.width}));
    block.outputs.emplace_back(op.columns.back());
  }
  // A set operation without columns gets a constant column to compare. Its rows are all equal, but grouping by no keys
  // would turn an empty input into one row.
  const bool needs_key = op.columns.empty() && !(set->op == SETOP_UNION && set->all);
  if (needs_key) op.columns.push_back(build_.new_column({statement_.catalog.boolean_type(), "present"}));
  Vec<Rel> inputs;
  for (const Block& arm : arms) {
    inputs.push_back(arm.rel);
    op.input_columns.push_back(arm.columns());
    if (!needs_key) continue;
    const ir::Item key = build_.new_item(build_.boolean(true), "present");
    inputs.back() = build_.project({key}, arm.rel);
    op.input_columns.back().push_back(key.column);
  }

  if (recursion != nullptr) {
    if (!grouping_is_hashable(set->groupClauses)) throw Unsupported{Reason::no_plan};
    block.rel = build_.node(
        ir::RecursiveUnion{recursion->cte, !set->all, *recursion->round, op.columns, op.input_columns}, inputs);
    return block;
  }
  block.rel = build_.node(op, inputs);
  block.is_sequence = set->op == SETOP_UNION && set->all && std::ranges::all_of(arms, &Block::is_sequence);
  if (set->op == SETOP_UNION && !set->all) block.rel = build_.distinct(op.columns, block.rel);
  return block;
}

}  // namespace pg
