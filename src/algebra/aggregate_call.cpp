#include "algebra/aggregate_call.h"

#include <algorithm>

#include "algebra/prover.h"
#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

const AggregateProperties& properties_of(ScalarRef call) { return call->function->aggregate; }

ScalarRef filter_of(Builder& build, ScalarRef call) {
  return properties_of(call).filtered ? call->args.back() : build.boolean(true);
}

ScalarRef to_numeric(Builder& build, ScalarRef value) {
  return build.catalog().cast(build, value, build.catalog().numeric_type());
}

}  // namespace

Measure as_measure(Builder& build, ScalarRef call) {
  const bool may_decompose = !properties_of(call).distinct && !properties_of(call).ordered && !is_grouping_call(call);
  const AggregateName name =
      may_decompose ? build.catalog().prover().decomposable_name(call->function) : AggregateName::other;
  const bool has_argument = name != AggregateName::count_rows && name != AggregateName::other;
  return {name, has_argument ? call->args[0] : nullptr, filter_of(build, call)};
}

bool can_roll_up(ScalarRef call) {
  const AggregateProperties& properties = properties_of(call);
  return properties.name != AggregateName::other && properties.name != AggregateName::grouping &&
         !properties.distinct && !properties.ordered && !call->has(Features::is_volatile);
}

bool is_extreme(ScalarRef call) {
  return properties_of(call).name == AggregateName::min || properties_of(call).name == AggregateName::max;
}

bool is_grouping_call(ScalarRef call) { return properties_of(call).name == AggregateName::grouping; }

bool ignores_duplicates(ScalarRef call) {
  return (properties_of(call).distinct || is_extreme(call)) && !call->has(Features::is_volatile);
}

bool ignores_null_rows(ScalarRef call, const ColumnSet& columns) {
  const AggregateName name = properties_of(call).name;
  if (properties_of(call).filtered && rejects_nulls(call->args.back(), columns)) return true;
  return name != AggregateName::other && name != AggregateName::count_rows && is_null_when(call->args[0], columns);
}

bool has_aggregate(ScalarRef scalar) {
  check_interrupts();
  return scalar->is(ScalarKind::aggregate) || std::ranges::any_of(scalar->args, has_aggregate);
}

ScalarRef restricted(Builder& build, ScalarRef call, ScalarRef predicate) {
  if (predicate->is(ScalarKind::true_value)) return call;
  Vec<ScalarRef> args = to_vec(call->args);
  if (properties_of(call).filtered) {
    // A FILTER that can fail must still be evaluated only for the rows that pass the predicate.
    args.back() = args.back()->has(Features::fallible) ? when(build, predicate, args.back())
                                                       : build.all_of({predicate, args.back()});
    return build.call(call->function, args);
  }
  args.push_back(predicate);
  return build.call(build.catalog().with_filter(call->function, call->args.size()), args);
}

ScalarRef over_one_row(Builder& build, ScalarRef call) {
  const ScalarRef filter = filter_of(build, call);
  if (properties_of(call).on_no_rows == AggregateProperties::OnNoRows::zero) {
    const ScalarRef one = build.bigint(1);
    const ScalarRef counted = when(
        build, filter,
        properties_of(call).name == AggregateName::count ? when(build, build.is_not_null(call->args[0]), one) : one);
    return counted == one ? one : build.builtin(Builtin::coalesce, {counted, build.bigint(0)});
  }
  const ScalarRef value = build.catalog().cast(build, call->args[0], call->type);
  // Dividing by one gives the result the scale that avg() would.
  return when(build, filter,
              properties_of(call).name == AggregateName::avg
                  ? build.builtin(Builtin::divide, {value, to_numeric(build, build.bigint(1))})
                  : value);
}

ScalarRef result_of(Builder& build, Aggregate& aggregate, ScalarRef call) {
  auto known = std::ranges::find(aggregate.calls, call, &Item::value);
  if (known == aggregate.calls.end())
    known = aggregate.calls.insert(known, build.new_item(call, build.catalog().describe(call->function)));
  return build.column(known->column);
}

}  // namespace optimizer
