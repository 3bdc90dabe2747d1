//   EXISTS (SELECT FROM S WHERE S.y = x)  =>  coalesce(x IN (SELECT y FROM S), false)
// x and y may be expressions. A null x or y can make IN null where EXISTS is false, hence the coalesce. Why: under an
// OR the subquery runs once instead of once per row, which wins unless the rows are few and an index serves them.
#include "ir/predicate.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/subquery/correlation.h"

namespace optimizer {
namespace {

ScalarRef to_in(RuleContext& context, ScalarRef exists) {
  Builder& build = context.build;
  const ColumnSet& outer = exists->subquery->outer;
  const auto hoisted = hoist_correlation(build, exists->subquery->input(), outer);
  if (!hoisted || hoisted->predicates.empty()) return exists;
  Vec<ScalarRef> tests;
  Vec<ColumnId> outputs;
  Vec<Item> computed;
  for (const ScalarRef predicate : hoisted->predicates) {
    const auto key = hash_key(predicate, outer, hoisted->rel->columns);
    if (!key || !has_merge_order(predicate) || predicate->has(Features::has_subquery)) return exists;
    const bool is_output = key->right->is(ScalarKind::column) && !contains(outputs, key->right->column);
    outputs.push_back(is_output ? key->right->column : computed.emplace_back(build.new_item(key->right, "key")).column);
    tests.push_back(build.catalog().compare(build, Comparison::equal, key->left, build.column(outputs.back())));
    if (tests.back() == nullptr) return exists;
  }
  const Rel output =
      context.normalizer.normalize(build.node(Output{outputs}, {build.project(std::move(computed), hoisted->rel)}));
  return build.builtin(Builtin::coalesce, {build.subquery(SubqueryKind::any, exists->type, output, build.all_of(tests)),
                                           build.boolean(false)});
}

ScalarRef exists_as_in(RuleContext& context, ScalarRef scalar) {
  if (!scalar->has(Features::has_subplan)) return scalar;
  if (scalar->is(ScalarKind::subquery))
    return scalar->subquery_kind == SubqueryKind::exists ? to_in(context, scalar) : scalar;
  return map_args(context.build, scalar, [&](ScalarRef arg) { return exists_as_in(context, arg); });
}

struct ExistsToHashedIn final : Rule {
  Pattern pattern() const override { return match<Filter, Project, Join, Aggregate>(); }
  bool check(Rel rel, RuleContext&) const override { return rel->op->features.has(Features::has_subplan); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const Rel result = map_scalars(context.build, rel, [&](ScalarRef s) { return exists_as_in(context, s); });
    if (result != rel) out.add(result);
  }
};

const Register<ExistsToHashedIn> exists_to_hashed_in_rule(
    {"ExistsToHashedIn", "subquery", RuleKind::exploration,
     "Turns a correlated EXISTS that could not become a join into a hashed IN, which runs once."});

}  // namespace
}  // namespace optimizer
