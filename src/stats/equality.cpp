// The estimate has three steps, each of which refines the one before:
// 1. Compare the members' distinct counts, within the range of values that all of them cover.
// 2. Match the most common values of skewed members one by one.
// 3. If a member is the unique key of a filtered table, look up another member's stored values in its index.
// Members that are filtered for the same tenant are instead compared by their distinct counts within that tenant.
#include "stats/equality.h"

#include <boost/container/small_vector.hpp>

#include "ir/properties.h"

namespace optimizer {
namespace {

// Matching common values is linear in them, so only the most skewed members take part.
constexpr std::size_t most_skewed_members = 4;

// Whether a foreign key makes the column `child` reference the column `parent`.
bool refers_to(const ColumnStats& child, const ColumnStats& parent) {
  if (child.table == nullptr || parent.table == nullptr) return false;
  return std::ranges::any_of(child.table->foreign_keys, [&](const ForeignKey& key) {
    const std::size_t position = index_of(key.attributes, child.attribute);
    return key.parent == parent.table->id && position < key.attributes.size() &&
           key.parent_attributes[position] == parent.attribute;
  });
}

}  // namespace

struct EqualityEstimate::Members : boost::container::small_vector<const Member*, 16, ArenaAllocator<const Member*>> {};

// The selectivity of equating the skewed members, broken down by value. A value's weight is the fraction of their cross
// product in which all of them have that value.
struct EqualityEstimate::Weights {
  Members members;                             // The most skewed first.
  Vec<std::pair<double, double>> by_position;  // The position and weight of each value that is common in some member.
  double rest = 0;                             // The weight of all other values together.

  explicit Weights(const Members& all) {
    for (const Member* member : all) {
      if (member->has_informative_common_values) members.push_back(member);
    }
    std::ranges::sort(members, {}, [](const Member* m) { return std::pair(-m->skew, m->stats.domain); });
    if (members.size() > most_skewed_members) members.resize(most_skewed_members);
    for (const Member* member : members) {
      for (const auto& common : member->frequencies->common) by_position.emplace_back(common.value.position, 1);
    }
    std::ranges::sort(by_position);
    by_position.erase(std::unique(by_position.begin(), by_position.end()), by_position.end());

    double fewest_values = INFINITY;
    rest = 1;
    for (const Member* member : members) {
      const Frequencies& values = *member->frequencies;
      const double uncommon = values.rest / std::max(1.0, member->stats.domain - double(values.common.size()));
      for (auto& [position, weight] : by_position) {
        const Frequencies::Common* common = values.find(position);
        weight *= common != nullptr ? common->frequency : uncommon;
      }
      fewest_values = std::min(fewest_values, member->stats.domain);
      rest *= uncommon;
    }
    rest *= members.empty() ? 1 : std::max(0.0, fewest_values - double(by_position.size()));
  }

  double total() const {
    double sum = rest;
    for (const auto& [position, weight] : by_position) sum += weight;
    return sum;
  }
};

void EqualityEstimate::add(std::size_t input, Rel rel, ScalarRef value) {
  Member member{input, rel, estimator_->expression(rel, value)};
  const ColumnStats& stats = member.stats;
  member.is_filtered_key = rel == stats.scan && !rel->as<Scan>().filter->is(ScalarKind::true_value) &&
                           contains(stats.table->unique_keys, Vec<int>{stats.attribute});
  for (Member& other : members_) {
    if (refers_to(stats, other.stats)) member.parents |= InputSet::only(other.input);
    if (refers_to(other.stats, stats)) other.parents |= InputSet::only(input);
    if (stats.scan == nullptr || other.stats.scan == nullptr || other.input == input) continue;
    const auto [mine, theirs] =
        estimator_->scans().tenants().shared(stats.scan, stats.attribute, other.stats.scan, other.stats.attribute);
    if (mine == nullptr) continue;
    member.tenant = mine;
    member.same_tenant |= InputSet::only(other.input);
    other.tenant = theirs;
    other.same_tenant |= InputSet::only(input);
  }
  members_.push_back(member);
}

void EqualityEstimate::read_distributions(const Members& members) const {
  const CostParameters& costs = estimator_->costs();
  for (const Member* member : members) {
    const ColumnStats& stats = member->stats;
    if (std::exchange(member->is_read, true) || stats.scan == nullptr) continue;
    member->frequencies = estimator_->scans().frequencies(stats.scan, stats.attribute);
    if (member->frequencies == nullptr) continue;
    member->range = member->frequencies->range(costs.columns);
    member->skew = member->frequencies->skew(stats.domain);
    member->has_informative_common_values =
        !stats.is_regrouped &&
        (member->skew >= costs.estimates.notable_skew || member->frequencies->lists_all_values(costs.columns));
  }
}

// The selectivity if several members are filtered for the same tenant, and otherwise nothing. All their values are then
// among that tenant's, so those take the place of the column's domain. Stored common values describe all tenants, and
// are of no use.
std::optional<double> EqualityEstimate::within_tenant(const Members& members, InputSet inputs) const {
  const auto is_shared = [&](const Member* member) { return member->same_tenant.intersects(inputs); };
  if (std::ranges::none_of(members, is_shared)) return std::nullopt;
  Tenants& tenants = estimator_->scans().tenants();
  // A table whose key the column is has all of the tenant's values.
  double most_values = 0;
  for (const Member* member : members) {
    if (!is_shared(member)) continue;
    const auto keys = tenants.key_values(member->stats.scan, member->stats.attribute, *member->tenant);
    most_values = std::max(most_values, keys.value_or(0));
  }
  double per_value = 1;
  double matching_values = INFINITY;
  for (const Member* member : members) {
    const ColumnStats& stats = member->stats;
    double values = stats.domain;
    if (is_shared(member)) {
      const auto owner = tenants.owner(stats.scan, stats.attribute);
      const FixedColumn& tenant = *member->tenant;
      values = owner && owner->tenant == &tenant ? values * owner->value_fraction()
                                                 : surviving_values(values, tenant.stored.rows, tenant.selectivity);
      if (tenants.fixed(stats.scan, stats.attribute) != nullptr) values = stats.domain;
      values = std::clamp(std::max(values, stats.distinct), 1.0, most_values > 0 ? most_values : INFINITY);
    }
    matching_values = std::min(matching_values, values);
    per_value *= (1 - stats.null_fraction) / values;
  }
  return per_value * matching_values;
}

EqualityEstimate::Members EqualityEstimate::present_in(InputSet inputs) const {
  Members present;
  for (const Member& member : members_) {
    if (inputs.contains(member.input)) present.push_back(&member);
  }
  return present;
}

// The selectivity if all values are equally frequent. It assumes containment: within the range that all members cover,
// every value of the member with the fewest is among those of the others. A filter is assumed to pick its values from
// that range: a filter on a calendar table picks dates that the other table refers to, however long the calendar is.
double EqualityEstimate::from_distinct_counts(const Members& members) const {
  Frequencies::Range overlap{-INFINITY, INFINITY};
  InputSet inputs;
  InputSet parents;
  double smallest_domain = INFINITY;
  bool has_ranges = true;
  for (const Member* member : members) {
    has_ranges &= member->range.has_value();
    if (has_ranges) overlap = {std::max(overlap.low, member->range->low), std::min(overlap.high, member->range->high)};
    smallest_domain = std::min(smallest_domain, member->stats.domain);
    inputs |= InputSet::only(member->input);
    parents |= member->parents;
  }
  const CostParameters::Estimates& parameters = estimator_->costs().estimates;
  const auto values_in_overlap = [&](const Member& member) {
    // Without ranges, the smallest domain stands for the overlap, if ANALYZE's sample can have seen all its values.
    const double domain = member.stats.domain;
    if (!has_ranges) return smallest_domain <= parameters.largest_counted_domain ? smallest_domain : domain;
    if (member.range->low >= overlap.low && member.range->high <= overlap.high) return domain;
    return domain * member.frequencies->fraction_within(overlap, estimator_->costs().columns);
  };
  const double at_least = std::max(1.0, smallest_domain * (parents.intersects(inputs) ? 1 : parameters.least_overlap));
  double matching_values = INFINITY;
  double per_value = 1;
  for (const Member* member : members) {
    const double values = std::max(values_in_overlap(*member), at_least);
    matching_values = std::min(matching_values, values);
    per_value *= (1 - member->stats.null_fraction) / std::max(values, member->stats.distinct);
  }
  return per_value * matching_values;
}

// The selectivity from distinct counts, corrected by matching the common values of the skewed members.
double EqualityEstimate::from_common_values(const Members& members, const Weights& weights) const {
  const double counted = from_distinct_counts(members);
  if (weights.members.size() < 2) return counted;
  return counted *
         std::max(weights.total() / from_distinct_counts(weights.members), estimator_->costs().estimates.least_overlap);
}

// Measures the fraction of the joined rows of `others` that find a row of the filtered table `key`, by looking up one
// member's stored values in that table's index. `expected` is the estimate from distinct counts. Returns nothing if
// look-ups are not allowed, or could not improve on `expected`.
std::optional<double> EqualityEstimate::measured_match_fraction(const Member& key, const Members& others,
                                                                const Weights& weights, double expected) const {
  const CostParameters::Estimates& parameters = estimator_->costs().estimates;
  const double least_overlap = parameters.least_overlap;
  const Member* value_source = weights.members.empty() ? nullptr : weights.members[0];
  if (value_source == nullptr) {
    if (expected < parameters.least_measurable_matches || expected > parameters.most_measured_matches)
      return std::nullopt;
    value_source = *std::ranges::min_element(others, {}, [](const Member* m) { return m->stats.domain; });
    if (value_source->frequencies == nullptr || value_source->stats.is_regrouped) return std::nullopt;
  }
  // The stored values describe the whole column, and say nothing about the few values that a selective filter leaves.
  if (value_source->stats.distinct < least_overlap * value_source->stats.domain) return std::nullopt;
  const auto* matches = estimator_->scans().look_up_keys(key.rel, key.stats.attribute, *value_source->frequencies,
                                                         value_source->has_informative_common_values);
  if (matches == nullptr) return std::nullopt;
  const double rest = matches->rest.revise(expected, estimator_->costs().sampling);
  if (matches->common.empty() || weights.total() == 0) return rest;

  double passing = weights.rest * rest;
  for (const auto& [position, weight] : weights.by_position) {
    const Frequencies::Common* common = value_source->frequencies->find(position);
    if (common == nullptr) {
      passing += weight * rest;
    } else if (matches->common[common - value_source->frequencies->common.data()] == LookupResult::passes) {
      passing += weight;
    }
  }
  return std::max(passing / weights.total(), expected * least_overlap * least_overlap);
}

double EqualityEstimate::selectivity(InputSet inputs) const {
  const Members present = present_in(inputs);
  if (present.size() < 2) return 1;
  if (const auto shared = within_tenant(present, inputs)) return *shared;
  // Members that are all fixed to one value need no distribution: that value came from the same condition.
  if (std::ranges::all_of(present, [](const Member* m) { return m->stats.domain <= 1 && m->stats.null_fraction == 0; }))
    return 1;
  read_distributions(present);
  const Weights weights(present);
  const double from_statistics = from_common_values(present, weights);

  Members others;
  for (const Member* member : present) {
    if (!member->is_filtered_key) others.push_back(member);
  }
  if (others.empty() || others.size() == present.size()) return from_statistics;
  double correction = 1;
  for (const Member* key : present) {
    if (!key->is_filtered_key) continue;
    Members with_key = others;
    with_key.push_back(key);
    const double expected =
        std::min(1.0, estimator_->rows(key->rel) * from_distinct_counts(with_key) / from_distinct_counts(others));
    if (expected > 0)
      correction *= measured_match_fraction(*key, others, weights, expected).value_or(expected) / expected;
  }
  return from_statistics * correction;
}

double EqualityEstimate::matched_fraction() const {
  const ColumnStats& left = members_[0].stats;
  const ColumnStats& right = members_[1].stats;
  const InputSet both = InputSet::only(members_[0].input) | InputSet::only(members_[1].input);
  const Members present = present_in(both);
  const bool is_refined = members_[1].is_filtered_key || members_[1].tenant != nullptr;
  if (!is_refined) read_distributions(present);
  const double each_value = is_refined ? selectivity(both) : from_distinct_counts(present);
  return std::min(1 - left.null_fraction, each_value * right.distinct / (1 - right.null_fraction));
}

double equality_selectivity(Estimator& estimator, Rel left, ScalarRef a, Rel right, ScalarRef b) {
  EqualityEstimate equality(estimator);
  equality.add(0, left, a);
  equality.add(1, right, b);
  return equality.selectivity(InputSet::first_n(2));
}

double fraction_up_to_last(Estimator& estimator, Rel rel, const SortKey& key, Rel other, ColumnId other_key) {
  const auto distribution = [&](const ColumnStats& stats) {
    return stats.scan == nullptr ? nullptr : estimator.scans().frequencies(stats.scan, stats.attribute);
  };
  const ColumnStats stats = estimator.column(rel, key.column);
  // A join below may already have dropped the values that have no match.
  if (key.custom_operator != 0 || stats.is_regrouped) return 1;
  const Frequencies* values = distribution(stats);
  const Frequencies* others = values == nullptr ? nullptr : distribution(estimator.column(other, other_key));
  const CostParameters::Columns& parameters = estimator.costs().columns;
  const auto last = others == nullptr ? std::nullopt : others->range(parameters);
  if (!last || !values->range(parameters)) return 1;
  const Frequencies::Range read =
      key.descending ? Frequencies::Range{last->low, INFINITY} : Frequencies::Range{-INFINITY, last->high};
  return std::min(1.0, values->fraction_within(read, parameters) + (key.nulls_first ? stats.null_fraction : 0));
}

}  // namespace optimizer
