#include "rules/aggregate/phases.h"

#include <algorithm>

namespace optimizer {

bool can_split(const Aggregate& aggregate) {
  return aggregate.is_plain() && std::ranges::all_of(aggregate.calls, [](const Item& call) {
           return call.value->function->aggregate.state != nullptr;
         });
}

Phases split_phases(Builder& build, const Aggregate& aggregate, AggregatePhase partial_phase) {
  Phases phases{aggregate, aggregate};
  phases.partial.phase = partial_phase;
  phases.final.phase = AggregatePhase::final;
  for (std::size_t i = 0; i < aggregate.calls.size(); ++i) {
    const Item& call = aggregate.calls[i];
    const Function* function = call.value->function;
    const ColumnId state = build.new_column({function->aggregate.state, build.info(call.column).name});
    phases.partial.calls[i].column = state;
    phases.final.calls[i].value = build.call(function, {build.column(state)});
  }
  return phases;
}

}  // namespace optimizer
