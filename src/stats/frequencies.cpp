#include "stats/frequencies.h"

#include <algorithm>

namespace optimizer {
namespace {

double position_of(const Frequencies::Common& common) { return common.value.position; }

// The fraction of the histogram below a position, interpolated linearly within its bucket.
double fraction_below(Span<Value> bounds, double position) {
  const auto next = std::ranges::upper_bound(bounds, position, {}, &Value::position);
  if (next == bounds.begin() || next == bounds.end()) return next == bounds.begin() ? 0 : 1;
  const double start = std::prev(next)->position;
  return (double(next - bounds.begin() - 1) + (position - start) / (next->position - start)) /
         double(bounds.size() - 1);
}

}  // namespace

const Frequencies::Common* Frequencies::find(double position) const {
  const auto found = std::ranges::lower_bound(common, position, {}, position_of);
  return found != common.end() && position_of(*found) == position ? &*found : nullptr;
}

double Frequencies::skew(double distinct) const {
  double present = rest;
  double agreeing = rest * rest / std::max(1.0, distinct - double(common.size()));
  for (const Common& each : common) {
    present += each.frequency;
    agreeing += each.frequency * each.frequency;
  }
  return present == 0 ? 1 : distinct * agreeing / (present * present);
}

std::optional<Frequencies::Range> Frequencies::range(const CostParameters::Columns& parameters) const {
  const bool all_common = lists_all_values(parameters);
  if (!is_ordered || (double(bounds.size()) < parameters.fewest_useful_bounds && !all_common)) return std::nullopt;
  if (common.empty()) return Range{bounds.front().position, bounds.back().position};
  const Range listed{position_of(common.front()), position_of(common.back())};
  if (bounds.empty()) return listed;
  return Range{std::min(listed.low, bounds.front().position), std::max(listed.high, bounds.back().position)};
}

double Frequencies::fraction_within(Range range, const CostParameters::Columns& parameters) const {
  if (range.low > range.high) return 0;
  if (double(bounds.size()) >= parameters.fewest_useful_bounds)
    return fraction_below(bounds, range.high) - fraction_below(bounds, range.low);
  const auto first = std::ranges::lower_bound(common, range.low, {}, position_of);
  return double(std::ranges::upper_bound(common, range.high, {}, position_of) - first) / double(common.size());
}

void Frequencies::rescale(double nulls) {
  double total = rest + nulls;
  for (const Common& each : common) total += each.frequency;
  if (total == 0) return;
  rest /= total;
  for (Common& each : common) each.frequency /= total;
}

}  // namespace optimizer
