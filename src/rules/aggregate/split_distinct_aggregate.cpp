//   Aggregate[count(DISTINCT x) by k](R)  =>  Aggregate[count(x) by k](Distinct[k, x](R))
// All calls must be DISTINCT over the same value, without FILTER. `array_agg(DISTINCT x)` is left alone: it has always
// come out sorted, and people count on that.
#include <algorithm>

#include "rule/registry.h"

namespace optimizer {
namespace {

struct SplitDistinctAggregate final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && !aggregate.calls.empty() &&
           std::ranges::all_of(aggregate.calls, [&](const Item& call) {
             const AggregateFacts& facts = call.value->function->aggregate;
             return facts.distinct && !facts.ordered && call.value->args.size() == 1 &&
                    call.value->args == aggregate.calls[0].value->args &&
                    !call.value->has(Traits::is_volatile | Traits::unrepeatable);
           });
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Aggregate upper = rel->as<Aggregate>();
    const ScalarRef argument = upper.calls[0].value->args[0];
    const bool is_column = argument->is(ScalarKind::column) && rel->input()->columns.contains(argument->column);
    const Item value = is_column ? Item{argument->column, argument} : build.new_item(argument, "value");
    Aggregate lower{upper.keys, upper.carried - ColumnSet{value.column}};
    if (!contains(lower.keys, value.column)) lower.keys.push_back(value.column);
    for (Item& call : upper.calls)
      call.value = build.call(build.catalog().without_distinct(call.value->function), {build.column(value.column)});
    const Rel input = is_column ? rel->input() : build.project({value}, rel->input());
    out.add(build.node(std::move(upper), {build.node(std::move(lower), {input})}));
  }
};

const Register<SplitDistinctAggregate> entry(
    {"SplitDistinctAggregate", "aggregate", RuleKind::exploration,
     "Runs DISTINCT aggregates as a grouping of their own, which can be hashed and parallel."});

}  // namespace
}  // namespace optimizer
