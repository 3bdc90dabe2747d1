#include "rules/aggregate/phases.h"

#include <algorithm>

#include "ir/properties.h"
#include "stats/estimator.h"

namespace optimizer {

namespace {

// GROUPING() has no state. It belongs to the step that forms the sets.
bool is_grouping(const Item& call) {
  return call.value->function->aggregate.name == AggregateProperties::Name::grouping;
}

}  // namespace

bool can_split(const Aggregate& aggregate, AggregateProperties::Split where) {
  return aggregate.phase == AggregatePhase::whole && std::ranges::all_of(aggregate.calls, [&](const Item& call) {
           return is_grouping(call) || call.value->function->aggregate.split >= where;
         });
}

Phases split_phases(Builder& build, const Aggregate& aggregate, AggregatePhase partial_phase) {
  Phases phases{aggregate, aggregate};
  phases.partial.phase = partial_phase;
  phases.partial.calls.clear();
  phases.partial.grouping_sets.clear();
  phases.final.phase = AggregatePhase::final;
  for (std::size_t i = 0; i < aggregate.calls.size(); ++i) {
    const Item& call = aggregate.calls[i];
    const Function* function = call.value->function;
    if (is_grouping(call)) continue;
    const ColumnId state = build.new_column({function->aggregate.state, build.info(call.column).name});
    phases.partial.calls.push_back({state, call.value});
    phases.final.calls[i].value = build.call(function, {build.column(state)});
  }
  return phases;
}

void reduce_keys(const Builder& build, Aggregate& aggregate, Rel input) {
  Vec<ColumnId> widest_first = aggregate.keys;
  std::ranges::stable_sort(widest_first, std::greater(), [&](ColumnId key) { return build.info(key).width; });
  for (const ColumnId key : widest_first) {
    const ColumnSet others = ColumnSet(aggregate.keys) - ColumnSet{key};
    if (others.empty() || !input->properties().closure(others).contains(key)) continue;
    std::erase(aggregate.keys, key);
    aggregate.carried.add(key);
  }
}

bool is_worth_rewriting(RuleContext& context, Rel join) {
  return context.settings.chaos_seed != 0 || context.estimator.rows(join) >= rows_worth_rewriting;
}

}  // namespace optimizer
