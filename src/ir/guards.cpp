#include "ir/guards.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/query_block.h"

namespace optimizer {
namespace {

// Whether a fallible predicate above `rel` will only see rows that `rel` returns, however far it is pushed down.
bool is_safe_to_filter(Rel rel) {
  if (const auto* barrier = rel->try_as<Barrier>()) return !barrier->only_fixes_order;
  if (const auto* scan = rel->try_as<Scan>()) return scan->filter->is(ScalarKind::true_value);
  if (const auto* generate = rel->try_as<Generate>()) return generate->generator->block == nullptr;
  return rel->inputs.empty() || rel->is<Limit>();
}

// Whether `rel` is a block of the stock planner's that computes one of the columns.
bool is_computed_by_block(Rel rel, const ColumnSet& columns) {
  const auto* generate = rel->try_as<Generate>();
  if (generate == nullptr || generate->generator->block == nullptr) return false;
  return std::ranges::any_of(generate->attributes, [&](const Attribute& attribute) {
    return columns.contains(attribute.column) && generate->generator->block->is_computed(attribute.number);
  });
}

// The input columns, of all arms, that feed the given output columns of a set operation.
ColumnSet columns_of_arms(const SetOp& set, const ColumnSet& columns) {
  ColumnSet found;
  for (std::size_t i = 0; i < set.columns.size(); ++i) {
    if (!columns.contains(set.columns[i])) continue;
    for (const Vec<ColumnId>& arm : set.input_columns) found.add(arm[i]);
  }
  return found;
}

bool holds_fallible_constant(Rel rel) {
  check_interrupts();
  return rel->has(Features::is_mutable) && (std::ranges::any_of(rel->op->scalars, has_fallible_constant) ||
                                            std::ranges::any_of(rel->inputs, holds_fallible_constant));
}

bool holds_guarded_initplan(Rel rel, bool is_guarded) {
  if (!rel->has(Features::has_subquery)) return false;
  check_interrupts();
  return has_guarded_initplan(*rel->op, is_guarded) ||
         std::ranges::any_of(rel->inputs, [&](Rel input) { return holds_guarded_initplan(input, is_guarded); });
}

bool holds_guarded_initplan(ScalarRef scalar, bool is_guarded) {
  if (!scalar->has(Features::has_subquery)) return false;
  check_interrupts();
  if (const Rel output = scalar->subquery) {
    // A stable call that reads no column is not `fallible`, but may fail all the same.
    const bool may_fail = scalar->has(Features::fallible) || output->has(Features::is_mutable);
    if (scalar->has(Features::has_subplan) ? holds_guarded_initplan(output, is_guarded) : is_guarded && may_fail)
      return true;
  }
  // AND and OR guard nothing, because SQL promises no order of evaluation for their arguments.
  const std::size_t eager = scalar->function != nullptr ? eager_args(scalar) : scalar->args.size();
  for (std::size_t i = 0; i < scalar->args.size(); ++i) {
    if (holds_guarded_initplan(scalar->args[i], is_guarded || i >= eager)) return true;
  }
  return false;
}

// Whether the predicate has the feature, other than in an operand of a comparison that reads none of `columns`.
bool has_by_row(unsigned feature, ScalarRef predicate, const ColumnSet& columns) {
  if (!predicate->has(feature)) return false;
  const Function* test = predicate->function;
  if (test == nullptr || test->features.has(feature) || !(predicate->is(ScalarKind::comparison) || test->in_list))
    return true;
  return std::ranges::any_of(predicate->args, [&](ScalarRef operand) {
    return operand->has(feature) && operand->columns.intersects(columns);
  });
}

}  // namespace

Rel guard_outputs(Builder& build, Rel rel, ColumnSet columns) {
  if (!rel->has(Features::fallible) || !columns.intersects(rel->columns) || rel->is<Limit>()) return rel;
  check_interrupts();
  // No barrier can be put inside such a block, so it gets a fence on top, which lets no predicate in.
  if (is_computed_by_block(rel, columns)) return build.node(Limit{}, {rel});
  if (const auto* set = rel->try_as<SetOp>()) columns = columns_of_arms(*set, columns);
  bool may_fail = false;
  if (const auto* project = rel->try_as<Project>()) {
    for (const auto& [column, value] : project->items) {
      if (!columns.contains(column)) continue;
      may_fail |= value->has(Features::fallible);
      columns |= value->columns;
    }
  }
  Vec<Rel> inputs = to_vec(rel->inputs);
  for (Rel& input : inputs) {
    input = guard_outputs(build, input, columns);
    if (may_fail && !is_safe_to_filter(input)) input = build.node(Barrier{.for_security = false}, {input});
  }
  return build.with_inputs(rel, inputs);
}

bool needs_guard(Builder& build, Rel rel, const ColumnSet& columns) {
  return guard_outputs(build, rel, columns) != rel;
}

bool may_add_filter(Builder& build, Rel rel, const ColumnSet& columns) {
  return !columns.intersects(rel->columns) || (!rel->has(Features::is_volatile) && !needs_guard(build, rel, columns));
}

bool may_fail_by_row(ScalarRef predicate, const ColumnSet& columns) {
  return has_by_row(Features::fallible, predicate, columns);
}

bool may_leak_row(ScalarRef predicate, const ColumnSet& columns) {
  return has_by_row(Features::leaky, predicate, columns);
}

std::size_t eager_args(ScalarRef scalar) {
  const Function* function = scalar->function;
  if (function == nullptr) return 1;
  return function->aggregate.filtered ? 0 : function->eager_args;
}

bool has_fallible_constant(ScalarRef scalar) {
  // A call on literals alone has been folded.
  if (!scalar->has(Features::is_mutable)) return false;
  check_interrupts();
  if (scalar->subquery != nullptr && holds_fallible_constant(scalar->subquery)) return true;
  if (scalar->args.empty()) return false;
  if (scalar->columns.empty() && scalar->function != nullptr && scalar->function->features.has(Features::fallible))
    return true;
  return std::ranges::any_of(scalar->args, has_fallible_constant);
}

// AND and OR, which have no Function, guard nothing: SQL promises no order of evaluation for their arguments.
bool is_guarded_branch(ScalarRef scalar, ScalarRef arg) {
  return scalar->function != nullptr && index_of(scalar->args, arg) >= eager_args(scalar) && has_fallible_constant(arg);
}

bool has_guarded_initplan(const Operator& op, bool is_guarded) {
  const auto is_condition = [&](ScalarRef scalar) {
    const auto* scan = std::get_if<Scan>(&op.data);
    return scan != nullptr ? scalar == scan->filter
                           : contains(Span<OperatorKind>{kind_of<Filter>(), kind_of<Join>(), kind_of<Apply>(),
                                                         kind_of<IndexApply>()},
                                      op.kind());
  };
  return std::ranges::any_of(op.scalars, [&](ScalarRef scalar) {
    return holds_guarded_initplan(scalar, is_guarded || !is_condition(scalar));
  });
}

}  // namespace optimizer
