#include "views/stored_aggregates.h"

namespace optimizer::views {

using Partial = RollUp::Partial;

bool StoredAggregates::add_to(RollUp& roll_up, const Item& call) {
  if (is_grouping_call(call.value)) {
    roll_up.keep(call);
    return true;
  }
  if (as_measure(build_, call.value).name == AggregateName::avg) compensations_.add(Compensations::average);
  return roll_up.try_add(call, [&](const Measure& wanted) { return partial_for(wanted, call.value); }) ||
         (ignores_duplicates(call.value) && add_over_keys(roll_up, call));
}

// A call that ignores duplicates, such as `count(DISTINCT k)` or `max(k)`, needs only the view's keys.
bool StoredAggregates::add_over_keys(RollUp& roll_up, const Item& call) {
  Vec<ScalarRef> args = to_vec(call.value->args);
  for (ScalarRef& arg : args) {
    arg = columns_.key_value(arg);
    if (arg == nullptr) return false;
  }
  reads_keys_ = true;
  if (call.value->function->aggregate.distinct) compensations_.add(Compensations::distinct_aggregate);
  roll_up.keep({call.column, build_.with_args(call.value, args)});
  return true;
}

// `wanted` is the measure of `call`, or the sum or the count behind its average.
std::optional<Partial> StoredAggregates::partial_for(const Measure& wanted, ScalarRef call) {
  if (const auto stored = find(wanted, is_extreme(call) ? call->type : nullptr)) return stored;
  if (wanted.name == AggregateName::count) {
    const ScalarRef has_value = build_.is_not_null(wanted.argument);
    return find({AggregateName::count_rows, nullptr, build_.all_of({wanted.filter, has_value})});
  }
  // Multiplying is the same as adding repeatedly only where the arithmetic is exact.
  return wanted.name == AggregateName::sum && can_roll_up(call) ? key_times_count(wanted) : std::nullopt;
}

// The sum of a value that is the same throughout each group of the view is that value times the group's `count(*)`.
std::optional<Partial> StoredAggregates::key_times_count(const Measure& wanted) {
  const ScalarRef value = columns_.row_value(wanted.argument);
  const ScalarRef filter = columns_.row_value(wanted.filter);
  const auto rows = find({AggregateName::count_rows, nullptr, build_.boolean(true)});
  if (value == nullptr || filter == nullptr || !rows) return std::nullopt;
  reads_keys_ = true;
  return Partial{build_.catalog().cast(build_, value, build_.catalog().numeric_type()), filter, rows->value};
}

// A stored aggregate with the wanted FILTER, or else one without a FILTER if the view's keys can decide that test.
std::optional<Partial> StoredAggregates::find(const Measure& wanted, const Type* type) {
  const ScalarRef always = build_.boolean(true);
  if (const ScalarRef stored = find_exactly(wanted, type)) return Partial{stored};
  const ScalarRef filter = wanted.filter != always ? columns_.row_value(wanted.filter) : nullptr;
  const ScalarRef stored = filter != nullptr ? find_exactly({wanted.name, wanted.argument, always}, type) : nullptr;
  return stored != nullptr ? std::optional(Partial{stored, filter}) : std::nullopt;
}

// The view's column for the measure, which must have the result type `type` if that is set. Null if there is none.
ScalarRef StoredAggregates::find_exactly(const Measure& wanted, const Type* type) {
  const auto canonical = [&](ScalarRef s) { return s == nullptr ? s : columns_.premises().canonical(s); };
  const auto counts_rows = [&](const Measure& m) {
    return m.name == AggregateName::count_rows ||
           (m.name == AggregateName::count && premises_.imply_not_null(m.argument));
  };
  return columns_.stored_measure([&](const Measure& stored, ScalarRef call) -> ScalarRef {
    if (stored.filter != canonical(wanted.filter) || (type != nullptr && type != call->type)) return nullptr;
    if (counts_rows(stored) && counts_rows(wanted))
      return restricted(build_, build_.builtin(Builtin::count_rows, {}), wanted.filter);
    if (stored.name != wanted.name || stored.argument != canonical(wanted.argument)) return nullptr;
    const ScalarRef args[] = {wanted.argument, wanted.filter};
    return build_.with_args(call, Span<ScalarRef>(args, call->args.size()));
  });
}

}  // namespace optimizer::views
