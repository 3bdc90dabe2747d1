#include "rules/subquery/limit_as_filter.h"

#include <algorithm>
#include <limits>

#include "base/interrupt.h"
#include "ir/rewrite.h"
#include "rules/limit/row_bound.h"

namespace optimizer {
namespace {

bool is_valid(ScalarRef amount) { return amount == nullptr || integer_value(amount).value_or(-1) >= 0; }

// The limit's count or offset, as `which` selects. Unless it is a valid constant, it is wrapped in an expression that
// raises LIMIT's error for a negative value, and gives `if_null` for a null.
ScalarRef checked_amount(Builder& build, const Limit& limit, ScalarRef Limit::*which, ScalarRef if_null) {
  const ScalarRef amount = limit.*which;
  if (is_valid(amount)) return amount;
  // The error comes from a subquery with a real Limit, so that it is the executor's own.
  Limit alone{{}, nullptr, nullptr};
  alone.*which = amount;
  const Item nothing = build.new_item(build.null(amount->type), "nothing");
  const Rel raising =
      build.node(Output{{nothing.column}}, {build.node(alone, {build.project({nothing}, build.one_row())})});
  const ScalarRef is_negative = build.catalog().compare(build, Comparison::less, amount, build.bigint(0));
  const ScalarRef error = when(build, is_negative, build.subquery(SubqueryKind::value, amount->type, raising));
  return build.builtin(Builtin::coalesce, {error, build.builtin(Builtin::coalesce, {amount, if_null})});
}

// The test that the row at `position` is within the limit's count. `skipped` is the checked offset, or null if there is
// no OFFSET.
ScalarRef is_within_count(Builder& build, const Limit& limit, ColumnId position, ScalarRef skipped) {
  if (const auto last = rows_needed(limit))
    return build.compare(Comparison::less_or_equal, position, build.bigint(*last));
  const ScalarRef count =
      checked_amount(build, limit, &Limit::count, build.bigint(std::numeric_limits<std::int64_t>::max()));
  const ScalarRef own = build.column(position);
  const ScalarRef counted = skipped == nullptr ? own : build.builtin(Builtin::subtract, {own, skipped});
  return build.catalog().compare(build, Comparison::less_or_equal, counted, count);
}

}  // namespace

bool has_unknown_limit(Rel rel) {
  if (!rel->has(Features::unrepeatable)) return false;
  check_interrupts();
  if (rel->is<Limit>() && !(is_valid(rel->as<Limit>().count) && is_valid(rel->as<Limit>().offset))) return true;
  return std::ranges::any_of(rel->inputs, has_unknown_limit);
}

Rel limit_each_partition(Builder& build, const Limit& limit, Vec<SortKey> partition, Rel rows) {
  Window window{std::move(partition), limit.order, build.catalog().frame(/*whole_partition=*/false), nullptr, nullptr};
  const auto position = [&](Builtin function) {
    return window.calls.emplace_back(build.new_item(build.builtin(function, {}), "position")).column;
  };
  const ScalarRef skipped =
      limit.offset == nullptr ? nullptr : checked_amount(build, limit, &Limit::offset, build.bigint(0));
  Vec<ScalarRef> bounds;
  if (skipped != nullptr) bounds.push_back(build.compare(Comparison::greater, position(Builtin::row_number), skipped));
  if (limit.count != nullptr) {
    const bool is_numbered = skipped != nullptr && !limit.with_ties;
    const ColumnId rank =
        is_numbered ? window.calls[0].column : position(limit.with_ties ? Builtin::rank : Builtin::row_number);
    bounds.push_back(is_within_count(build, limit, rank, skipped));
  }
  return build.filter(bounds, build.node(std::move(window), {rows}));
}

}  // namespace optimizer
