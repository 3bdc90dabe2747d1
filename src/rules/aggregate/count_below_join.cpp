//   Aggregate[count(*)](Join[a = b](A, B))  =>  Aggregate[sum(m * n)](Join[a = b](m := count by a, n := count by b))
// A pair of groups stands for m * n joined rows, which are never formed. A sum over no rows is null, so it is wrapped
// in COALESCE. Only inner inputs are counted: an unmatched row of a left join would have a null count.
#include <algorithm>

#include "rule/registry.h"
#include "rules/aggregate/grouped_join.h"
#include "rules/aggregate/phases.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

constexpr double least_rows_per_group = 1.5;

struct CountBelowJoin final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && aggregate.calls.size() == 1 && aggregate.calls[0].value->args.empty() &&
           aggregate.calls[0].value->function->aggregate.name == AggregateFacts::Name::count_rows &&
           is_worth_rewriting(context, rel->input());
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    auto parts = take_apart_grouped_join(build, rel);
    if (!parts) return;
    FlatJoin& join = parts->join;
    ScalarRef product = nullptr;
    int counted = 0;
    for (std::size_t i = 0; i < join.inputs.size(); ++i) {
      const Rel input = join.inputs[i];
      const auto is_own = [&](ScalarRef predicate) { return predicate->columns.is_subset_of(input->columns); };
      if (join.members[i].kind != JoinKind::inner || std::ranges::any_of(join.where, is_own)) continue;
      const auto keys = parts->columns_to_keep(build, input->columns);
      if (!keys || context.estimator.rows(input) < least_rows_per_group * context.estimator.groups(input, *keys))
        continue;
      const Item count = build.new_item(build.builtin(Builtin::count_rows, {}), "rows");
      join.inputs[i] = build.node(Aggregate{keys->list(), {}, {count}}, {input});
      product = counted++ == 0 ? build.column(count.column)
                               : build.builtin(Builtin::multiply, {product, build.column(count.column)});
    }
    if (counted < 2) return;  // AggregateBelowJoin does as well with one.

    Aggregate total = parts->aggregate;
    const Item sum = build.new_item(build.builtin(Builtin::sum, {product}), "rows");
    const ColumnId result = std::exchange(total.calls[0], sum).column;
    const ScalarRef value =
        build.builtin(Builtin::coalesce,
                      {build.catalog().cast(build, build.column(sum.column), &build.type(result)), build.bigint(0)});
    out.add_draft(build.project({{result, value}},
                                build.node(std::move(total), {build.project(parts->keys, unflatten(build, join))})));
  }
};

const Register<CountBelowJoin> entry({"CountBelowJoin", "aggregate", RuleKind::exploration,
                                      "Counts each input of a join by its join keys, and multiplies the counts."});

}  // namespace
}  // namespace optimizer
