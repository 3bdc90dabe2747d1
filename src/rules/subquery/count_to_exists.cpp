//   (SELECT count(*) FROM S) > 0  =>  EXISTS S,    and likewise `>= 1`, `<> 0`, and their opposites
// `count(x)` looks for a row in which x is not null. A volatile S must still run to its end, and so must one that
// reads a writing or locking CTE.
#include "ir/guards.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// For a comparison whose operand number `count` is a row count: true if it means "there are rows", false if it means
// "there are none", and empty if it means anything else.
std::optional<bool> tests_existence(ScalarRef comparison, std::size_t count) {
  const Function& function = *comparison->function;
  const auto bound = integer_value(comparison->args[1 - count]);
  const Comparison relation = count == 0 ? function.comparison : commuted(function.comparison);
  if (bound == 0 && (function.is_inequality || relation == Comparison::greater)) return true;
  if (bound == 0 && (relation == Comparison::equal || relation == Comparison::less_or_equal)) return false;
  if (bound == 1 && (relation == Comparison::greater_or_equal || relation == Comparison::less))
    return relation != Comparison::less;
  return std::nullopt;
}

// The rows that the subquery counts, or null if the scalar is not a subquery that only counts.
Rel counted_rows(Builder& build, ScalarRef scalar) {
  if (!scalar->is(ScalarKind::subquery) || scalar->subquery_kind != SubqueryKind::value) return nullptr;
  const Rel rel = scalar->subquery->input();
  const auto* aggregate = rel->try_as<Aggregate>();
  if (aggregate == nullptr || !aggregate->is_plain() || !aggregate->keys.empty() || aggregate->calls.size() != 1 ||
      rel->has(Features::has_effects))
    return nullptr;
  const ScalarRef call = aggregate->calls[0].value;
  const AggregateProperties& properties = call->function->aggregate;
  if (properties.filtered || properties.ordered || call->has(Features::fallible)) return nullptr;
  if (properties.name == AggregateProperties::Name::count_rows) return rel->input();
  if (properties.name != AggregateProperties::Name::count) return nullptr;
  return build.filter(build.is_not_null(call->args[0]), guard_outputs(build, rel->input(), call->columns));
}

ScalarRef counts_as_exists(Builder& build, ScalarRef scalar) {
  if (!scalar->has(Features::has_subquery)) return scalar;
  for (std::size_t count = 0; count < 2 && scalar->is(ScalarKind::comparison); ++count) {
    const auto wants_rows = tests_existence(scalar, count);
    const Rel rows = wants_rows ? counted_rows(build, scalar->args[count]) : nullptr;
    if (rows == nullptr) continue;
    const ScalarRef exists = build.subquery(SubqueryKind::exists, scalar->type, build.node(Output{}, {rows}));
    return *wants_rows ? exists : build.negate(exists);
  }
  return map_args(build, scalar, [&](ScalarRef arg) { return counts_as_exists(build, arg); });
}

struct CountToExists final : Rule {
  Pattern pattern() const override { return match<Filter, Project, Aggregate, Join>(); }

  bool check(Rel rel, RuleContext&) const override { return rel->op->features.has(Features::has_subquery); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    out.add(map_scalars(build, rel, [&](ScalarRef s) { return counts_as_exists(build, s); }));
  }
};

const Register<CountToExists> count_to_exists_rule(
    {"CountToExists", "subquery", RuleKind::rewrite,
     "Turns a count that is only compared with zero into EXISTS, which stops at the first row."});

}  // namespace
}  // namespace optimizer
