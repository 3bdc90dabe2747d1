#include "views/roll_up.h"

#include <algorithm>

namespace optimizer::views {
namespace {

ScalarRef filtered(Builder& build, ScalarRef call, ScalarRef filter) {
  if (filter->is(ScalarKind::true_value)) return call;
  Vec<ScalarRef> args = to_vec(call->args);
  args.push_back(filter);
  return build.call(build.catalog().with_filter(call->function, call->args.size()), args);
}

}  // namespace

ScalarRef RollUp::value_of(ScalarRef call) {
  const Measure wanted = as_measure(build_, algebra_, call);
  Catalog& catalog = build_.catalog();
  switch (wanted.name) {
    case AggregateName::count_rows:
    case AggregateName::count: {
      // A sum of no counts is null.
      const ScalarRef total = count(wanted);
      if (total == nullptr) return nullptr;
      return build_.builtin(Builtin::coalesce, {catalog.cast(build_, total, call->type), build_.bigint(0)});
    }
    case AggregateName::sum: {
      const ScalarRef total = sum(wanted, call);
      return total != nullptr ? catalog.cast(build_, total, call->type) : nullptr;
    }
    case AggregateName::avg: {
      const ScalarRef total = sum({AggregateName::sum, wanted.argument, wanted.filter}, call);
      const ScalarRef rows = count({AggregateName::count, wanted.argument, wanted.filter});
      compensations_.add(Compensations::average);
      return total != nullptr && rows != nullptr ? algebra_.average(total, rows) : nullptr;
    }
    case AggregateName::min:
    case AggregateName::max:
      if (const auto partial = find(wanted, call->type))
        return add_call(build_.call(catalog.without_filter(call->function), {partial->value}), partial->filter);
      break;
    default: break;
  }
  return ignores_duplicates(call) ? from_keys(call) : nullptr;
}

ScalarRef RollUp::from_keys(ScalarRef call) {
  Vec<ScalarRef> args = to_vec(call->args);
  for (ScalarRef& arg : args) {
    arg = columns_.key_value(arg);
    if (arg == nullptr) return nullptr;
  }
  reads_keys_ = true;
  if (call->function->aggregate.distinct) compensations_.add(Compensations::distinct_aggregate);
  return add_call(build_.with_args(call, args), build_.boolean(true));
}

ScalarRef RollUp::count(const Measure& wanted) {
  auto partial = find(wanted);
  if (!partial && wanted.argument != nullptr) {
    const ScalarRef has_value = build_.is_not_null(wanted.argument);
    partial = find({AggregateName::count_rows, nullptr, build_.all_of({wanted.filter, has_value})});
  }
  return partial ? add_call(build_.builtin(Builtin::sum, {partial->value}), partial->filter) : nullptr;
}

ScalarRef RollUp::sum(const Measure& wanted, ScalarRef call) {
  if (const auto partial = find(wanted))
    return add_call(build_.builtin(Builtin::sum, {partial->value}), partial->filter);
  // A value that is the same throughout a group counts once for each of its rows, if the arithmetic is exact.
  if (call->function->aggregate.name == AggregateName::other) return nullptr;
  const ScalarRef value = columns_.row_value(wanted.argument);
  const ScalarRef filter = columns_.row_value(wanted.filter);
  const auto rows = find({AggregateName::count_rows, nullptr, build_.boolean(true)});
  if (value == nullptr || filter == nullptr || !rows) return nullptr;
  reads_keys_ = true;
  const auto numeric = [&](ScalarRef s) { return build_.catalog().cast(build_, s, build_.catalog().numeric_type()); };
  const ScalarRef product = build_.builtin(Builtin::multiply, {numeric(value), numeric(rows->value)});
  return add_call(build_.builtin(Builtin::sum, {product}), filter);
}

std::optional<RollUp::Partial> RollUp::find(const Measure& wanted, const Type* type) {
  const ScalarRef always = build_.boolean(true);
  if (const ScalarRef stored = find_exactly(wanted, type)) return Partial{stored, always};
  const ScalarRef filter = wanted.filter != always ? columns_.row_value(wanted.filter) : nullptr;
  const ScalarRef stored = filter != nullptr ? find_exactly({wanted.name, wanted.argument, always}, type) : nullptr;
  return stored != nullptr ? std::optional(Partial{stored, filter}) : std::nullopt;
}

ScalarRef RollUp::find_exactly(const Measure& wanted, const Type* type) {
  const auto canonical = [&](ScalarRef s) { return s == nullptr ? s : columns_.premises().canonical(s); };
  const auto counts_rows = [&](const Measure& m) {
    return m.name == AggregateName::count_rows ||
           (m.name == AggregateName::count && premises_.imply_not_null(m.argument));
  };
  return columns_.stored_measure([&](const Measure& stored, ScalarRef call) -> ScalarRef {
    if (stored.filter != canonical(wanted.filter) || (type != nullptr && type != call->type)) return nullptr;
    if (counts_rows(stored) && counts_rows(wanted))
      return filtered(build_, build_.builtin(Builtin::count_rows, {}), wanted.filter);
    if (stored.name != wanted.name || stored.argument != canonical(wanted.argument)) return nullptr;
    const ScalarRef args[] = {wanted.argument, wanted.filter};
    return build_.with_args(call, Span<ScalarRef>(args, call->args.size()));
  });
}

ScalarRef RollUp::add_call(ScalarRef call, ScalarRef filter) {
  call = filtered(build_, call, filter);
  auto known = std::ranges::find(calls_, call, &Item::value);
  if (known == calls_.end())
    known = calls_.insert(known, build_.new_item(call, build_.catalog().describe(call->function)));
  return build_.column(known->column);
}

}  // namespace optimizer::views
