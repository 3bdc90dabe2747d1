//   Aggregate[count(DISTINCT x), count(DISTINCT y) by k](R)
//     =>  Join[k = k'](Aggregate[count(DISTINCT x) by k](R), Aggregate[count(DISTINCT y') by k'](R'))
// Every copy has the same groups, the null one included, so R must give the same rows each time. The calls without
// DISTINCT get a copy of their own.
#include <algorithm>

#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/aggregate/moves.h"
#include "rules/promise.h"

namespace optimizer {
namespace {

constexpr std::size_t most_copies = 6;  // Each copy of the input is planned and run separately.

// Partitions the calls by their DISTINCT arguments. All the calls without DISTINCT form one class.
Vec<Vec<Item>> by_distinct_value(Span<Item> calls) {
  const auto value_of = [](const Item& call) {
    return call.value->function->aggregate.distinct ? call.value->args : Span<ScalarRef>();
  };
  Vec<Vec<Item>> classes;
  for (const Item& call : calls) {
    auto peers = std::ranges::find_if(classes, [&](const Vec<Item>& c) { return value_of(c[0]) == value_of(call); });
    if (peers == classes.end()) peers = classes.emplace(peers);
    peers->push_back(call);
  }
  return classes;
}

struct SeparateDistinctAggregates final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() &&
           std::ranges::any_of(aggregate.calls,
                               [](const Item& call) { return call.value->function->aggregate.distinct; }) &&
           !rel->has(Features::is_volatile) && !rel->input()->has(Features::unrepeatable);
  }

  bool is_promising(Rel rel, RuleContext& context) const override { return is_worth_replanning(context, rel->input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Aggregate aggregate = rel->as<Aggregate>();
    const Vec<Vec<Item>> classes = by_distinct_value(aggregate.calls);
    if (classes.size() < 2 || classes.size() > most_copies) return;
    aggregate.calls = classes[0];
    Rel joined = build.node(aggregate, rel->inputs);
    Vec<Item> results;
    for (std::size_t i = 1; i < classes.size(); ++i) {
      const Copy copy =
          copy_tree(build, build.node(Aggregate{.keys = aggregate.keys, .calls = classes[i]}, rel->inputs));
      Vec<ScalarRef> same_group;
      for (const ColumnId key : aggregate.keys)
        same_group.push_back(
            same_value(build, build.column(key), build.column(copy.of(key)), rel->properties().not_null));
      if (contains(same_group, nullptr)) return;
      joined = build.join(JoinKind::inner, build.all_of(same_group), joined, copy.rel);
      for (const Item& call : classes[i]) results.push_back({call.column, build.column(copy.of(call.column))});
    }
    // The aggregates must stay below the join. Pulling them up would join the copies' ungrouped rows with each other.
    out.add_unnormalized(build.project(std::move(results), joined), {.everywhere = aggregate_moves()});
  }
};

const Register<SeparateDistinctAggregates> separate_distinct_aggregates_rule(
    {"SeparateDistinctAggregates", "aggregate", RuleKind::exploration,
     "Computes DISTINCT aggregates of different values separately, so that each can be hashed and parallel."});

}  // namespace
}  // namespace optimizer
