#include "views/measure.h"

namespace optimizer::views {

Measure as_measure(Builder& build, Algebra& algebra, ScalarRef call) {
  const AggregateProperties& properties = call->function->aggregate;
  const bool adds_up = !properties.distinct && !properties.ordered && properties.name != AggregateName::grouping;
  const AggregateName name = adds_up ? algebra.name_of(call->function) : AggregateName::other;
  const bool has_argument = name != AggregateName::count_rows && name != AggregateName::other;
  return {name, has_argument ? call->args[0] : nullptr, properties.filtered ? call->args.back() : build.boolean(true)};
}

bool ignores_duplicates(ScalarRef call) {
  const AggregateProperties& properties = call->function->aggregate;
  return properties.distinct || properties.name == AggregateName::min || properties.name == AggregateName::max;
}

bool names_keys(ScalarRef call) { return call->function->aggregate.name == AggregateName::grouping; }

}  // namespace optimizer::views
