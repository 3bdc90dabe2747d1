//   Aggregate[count(DISTINCT x), sum(y) by k](R)
//     =>  Aggregate[count(x), sum(s) by k](Aggregate[s := sum(y) by k, x](R))
// The DISTINCT calls must all have the same argument and the same FILTER, and the others must roll up. The FILTER
// becomes a grouping key and no longer guards the argument, so a filtered call must be infallible.
// `array_agg(DISTINCT x)` is left alone: it has always come out sorted, and people count on that.
#include <algorithm>

#include "algebra/roll_up.h"
#include "rule_api/registry.h"
#include "rules/aggregate/moves.h"

namespace optimizer {
namespace {

bool is_distinct(ScalarRef call) { return call->function->aggregate.distinct; }

bool can_group_by_arguments(ScalarRef call) {
  const AggregateProperties& properties = call->function->aggregate;
  return !properties.ordered && call->args.size() == (properties.filtered ? 2 : 1) &&
         !call->has(Features::is_volatile | Features::unrepeatable) &&
         !(properties.filtered && call->has(Features::fallible));
}

struct SplitDistinctAggregate final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    const auto first = std::ranges::find_if(aggregate.calls, is_distinct, &Item::value);
    return aggregate.is_plain() && first != aggregate.calls.end() &&
           std::ranges::all_of(aggregate.calls, [&](const Item& call) {
             return can_roll_up(call.value) || (is_distinct(call.value) && can_group_by_arguments(call.value) &&
                                                call.value->args == first->value->args);
           });
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto& aggregate = rel->as<Aggregate>();
    Aggregate lower{aggregate.keys, aggregate.carried};
    Vec<Item> computed;
    Vec<ScalarRef> args = to_vec(std::ranges::find_if(aggregate.calls, is_distinct, &Item::value)->value->args);
    for (ScalarRef& arg : args) {
      if (!arg->is(ScalarKind::column) || !rel->input()->columns.contains(arg->column))
        arg = build.column(computed.emplace_back(build.new_item(arg, "value")).column);
      if (!contains(lower.keys, arg->column)) lower.keys.push_back(arg->column);
      lower.carried = lower.carried - arg->columns;
    }
    RollUp upper(build, aggregate);
    for (const Item& call : aggregate.calls) {
      if (is_distinct(call.value)) {
        upper.keep({call.column, build.call(build.catalog().without_distinct(call.value->function), args)});
      } else {
        upper.add(call, [&](ScalarRef part) { return result_of(build, lower, part); });
      }
    }
    out.add(upper.over(build.node(std::move(lower), {build.project(std::move(computed), rel->input())})),
            {.at_root = aggregate_moves()});
  }
};

const Register<SplitDistinctAggregate> split_distinct_aggregate_rule(
    {"SplitDistinctAggregate", "aggregate", RuleKind::exploration,
     "Runs DISTINCT aggregates as a grouping of their own, which can be hashed and parallel."});

}  // namespace
}  // namespace optimizer
