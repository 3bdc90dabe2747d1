#include "ir/ranges.h"

#include <algorithm>

namespace optimizer {
namespace {

// Whether evaluating the operand for every row raises no error that the query would not. An operand with a fatal error
// must be one that each conjunct evaluates, as any other conjunct might guard it.
bool may_evaluate_early(const Inequality::Operand& operand, Span<ScalarRef> on) {
  return operand.failure != Failure::fatal || std::ranges::all_of(on, [&](ScalarRef conjunct) {
           return conjunct->is(ScalarKind::comparison) && contains(conjunct->args, operand.value);
         });
}

// How likely two inequalities are to describe one range. `a.x > b.lo` and `a.y < b.hi` pass a quarter of all pairs.
int coherence(const RangeCondition& range) {
  const auto share_columns = [&](std::size_t input) {
    return range.low(input).value->columns.intersects(range.high(input).value->columns);
  };
  return (share_columns(0) || share_columns(1) ? 2 : 0) + (range.limits[0].family == range.limits[1].family ? 1 : 0);
}

}  // namespace

bool RangeCondition::is_point(std::size_t input) const {
  const Reading reading = low(input).reading;
  return low(input).value == high(input).value && (reading == Reading::value || reading == Reading::value_or_open);
}

Vec<ScalarRef> RangeCondition::sources() const {
  if (limits[0].source == limits[1].source) return {limits[0].source};
  return {limits[0].source, limits[1].source};
}

bool RangeCondition::decides(ScalarRef conjunct) const {
  return std::ranges::any_of(limits,
                             [&](const Inequality& limit) { return limit.is_exact && limit.source == conjunct; });
}

std::optional<RangeCondition> find_range_condition(Builder& build, Span<ScalarRef> on, const ColumnSet& left,
                                                   const ColumnSet& right) {
  const auto reads_only = [](const Inequality::Operand& operand, const ColumnSet& own, const ColumnSet& other) {
    return operand.value->columns.intersects(own) && !operand.value->columns.intersects(other);
  };
  Vec<const Inequality*> found[2];
  for (const ScalarRef conjunct : on) {
    if (conjunct->has(Features::is_volatile)) return std::nullopt;
    if (!conjunct->columns.intersects(left) || !conjunct->columns.intersects(right)) continue;
    for (const Inequality& test : inequalities_of(build, conjunct)) {
      if (!may_evaluate_early(test.lesser, on) || !may_evaluate_early(test.greater, on)) continue;
      if (reads_only(test.lesser, left, right) && reads_only(test.greater, right, left)) found[0].push_back(&test);
      if (reads_only(test.lesser, right, left) && reads_only(test.greater, left, right)) found[1].push_back(&test);
    }
  }
  std::optional<RangeCondition> best;
  for (const Inequality* first : found[0]) {
    for (const Inequality* second : found[1]) {
      const RangeCondition range{{*first, *second}};
      if (!best || coherence(range) > coherence(*best)) best = range;
    }
  }
  return best;
}

}  // namespace optimizer
