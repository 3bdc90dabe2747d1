#include "rules/aggregate/roll_up.h"

#include <algorithm>

#include "ir/predicate.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

using Name = AggregateProperties::Name;

const AggregateProperties& properties_of(ScalarRef call) { return call->function->aggregate; }

bool counts(ScalarRef call) { return properties_of(call).on_no_rows == AggregateProperties::OnNoRows::zero; }

ScalarRef filter_of(Builder& build, ScalarRef call) {
  return properties_of(call).filtered ? call->args.back() : build.boolean(true);
}

ScalarRef to_numeric(Builder& build, ScalarRef value) {
  return build.catalog().cast(build, value, build.catalog().numeric_type());
}

}  // namespace

bool can_roll_up(ScalarRef call) {
  const AggregateProperties& properties = properties_of(call);
  return properties.name != Name::other && properties.name != Name::grouping && !properties.distinct &&
         !properties.ordered && !call->has(Features::is_volatile);
}

bool is_extreme(ScalarRef call) {
  return properties_of(call).name == Name::min || properties_of(call).name == Name::max;
}

bool ignores_duplicates(ScalarRef call) {
  return (properties_of(call).distinct || is_extreme(call)) && !call->has(Features::is_volatile);
}

bool ignores_null_rows(ScalarRef call, const ColumnSet& columns) {
  const Name name = properties_of(call).name;
  if (properties_of(call).filtered && rejects_nulls(call->args.back(), columns)) return true;
  return name != Name::other && name != Name::count_rows && is_null_when(call->args[0], columns);
}

ScalarRef restricted(Builder& build, ScalarRef call, ScalarRef predicate) {
  if (predicate->is(ScalarKind::true_value)) return call;
  Vec<ScalarRef> args = to_vec(call->args);
  if (properties_of(call).filtered) {
    // A fallible FILTER must still see only the rows that pass.
    args.back() = args.back()->has(Features::fallible) ? when(build, predicate, args.back())
                                                       : build.all_of({predicate, args.back()});
    return build.call(call->function, args);
  }
  args.push_back(predicate);
  return build.call(build.catalog().with_filter(call->function, call->args.size()), args);
}

ScalarRef over_one_row(Builder& build, ScalarRef call) {
  const ScalarRef filter = filter_of(build, call);
  if (counts(call)) {
    const ScalarRef one = build.bigint(1);
    const ScalarRef counted =
        when(build, filter,
             properties_of(call).name == Name::count ? when(build, build.is_not_null(call->args[0]), one) : one);
    return counted == one ? one : build.builtin(Builtin::coalesce, {counted, build.bigint(0)});
  }
  const ScalarRef value = build.catalog().cast(build, call->args[0], call->type);
  // Dividing gives an average its usual digits.
  return when(build, filter,
              properties_of(call).name == Name::avg
                  ? build.builtin(Builtin::divide, {value, to_numeric(build, build.bigint(1))})
                  : value);
}

ScalarRef result_of(Builder& build, Aggregate& aggregate, ScalarRef call) {
  auto known = std::ranges::find(aggregate.calls, call, &Item::value);
  if (known == aggregate.calls.end())
    known = aggregate.calls.insert(known, build.new_item(call, build.catalog().describe(call->function)));
  return build.column(known->column);
}

RollUp::RollUp(Builder& build, const Aggregate& original)
    : build_(build), upper_{original.keys, original.carried, {}, original.grouping_sets} {
  upper_.was_moved = true;
}

void RollUp::add(const Item& call, FunctionRef<ScalarRef(ScalarRef)> part, ScalarRef weight) {
  const ScalarRef value = call.value;
  if (is_extreme(value)) {
    const Function* function =
        properties_of(value).filtered ? build_.catalog().without_filter(value->function) : value->function;
    return keep({call.column, build_.call(function, {part(value)})});
  }
  if (properties_of(value).name != Name::avg) return finish(call, total(part(value), weight, value->type));
  const auto total_of = [&](Builtin function) {
    const ScalarRef simpler = restricted(build_, build_.builtin(function, {value->args[0]}), filter_of(build_, value));
    return total(part(simpler), weight, value->type);
  };
  // The sum is null wherever the count is zero.
  const ScalarRef sum = total_of(Builtin::sum);
  finish(call, build_.builtin(Builtin::divide, {sum, total_of(Builtin::count)}));
}

void RollUp::carry(const Item& call, ScalarRef result) {
  upper_.carried |= result->columns;
  finish(call, result);
}

ScalarRef RollUp::total(ScalarRef part, ScalarRef weight, const Type* type) {
  Catalog& catalog = build_.catalog();
  if (weight != nullptr) {
    part = integer_value(part) == 1
               ? weight
               : build_.builtin(Builtin::multiply, {part, catalog.cast(build_, weight, part->type)});
  }
  return catalog.cast(build_, result_of(build_, upper_, build_.builtin(Builtin::sum, {part})), type);
}

// A sum over no parts is null, and so is the count of a part that an outer join did not find.
void RollUp::finish(const Item& call, ScalarRef result) {
  results_.push_back(
      {call.column, counts(call.value) ? build_.builtin(Builtin::coalesce, {result, build_.bigint(0)}) : result});
}

Rel RollUp::over(Rel parts) const { return build_.project(results_, build_.node(upper_, {parts})); }

}  // namespace optimizer
