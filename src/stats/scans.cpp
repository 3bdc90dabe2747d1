#include "stats/scans.h"

#include "ir/properties.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

const Attribute& attribute_of(const Scan& scan, int number) {
  return *std::ranges::find(scan.attributes, number, &Attribute::number);
}

// The factor that corrects a product of selectivities for correlation. Columns that a query filters together tend to be
// correlated, so from the most selective part down, each is raised to a smaller power (exponential backoff).
double damping(Span<FilterPart> parts, const CostParameters::Estimates& estimates) {
  Vec<FilterPart> strongest_first = to_vec(parts);
  std::ranges::sort(strongest_first, {}, &FilterPart::selectivity);
  const double weights[] = {1, estimates.second_filter_power, estimates.third_filter_power,
                            estimates.later_filter_power};
  double factor = 1;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const double weight = weights[std::min(i, std::size(weights) - 1)];
    factor *= std::pow(std::max(strongest_first[i].selectivity, 1e-9), (weight - 1) * estimates.filter_damping);
  }
  return factor;
}

// Counts the sampled rows that pass the filter. Those on one page count as one independent observation.
Observation observe(Span<SampledRow> sample, const CostParameters::Sampling& sampling) {
  Observation seen{.trials = double(sample.size())};
  double pages_hit = 0;
  const SampledRow* last_hit = nullptr;
  for (const SampledRow& row : sample) {
    if (!row.passes) continue;
    seen.hits += 1;
    if (last_hit == nullptr || last_hit->page != row.page) pages_hit += 1;
    last_hit = &row;
  }
  seen.cluster_size = pages_hit == 0 ? sampling.unseen_cluster_size : seen.hits / pages_hit;
  return seen;
}

// Whether two sampled rows agree on `from` but not on `to`.
bool refutes_dependency(Span<double> from, Span<double> to) {
  Vec<std::pair<double, double>> rows;
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (!std::isnan(from[i]) && !std::isnan(to[i])) rows.emplace_back(from[i], to[i]);
  }
  std::ranges::sort(rows);
  const auto disagree = [](const auto& a, const auto& b) { return a.first == b.first && a.second != b.second; };
  return std::ranges::adjacent_find(rows, disagree) != rows.end();
}

}  // namespace

Rel without_outer_references(Builder& build, Rel scan) {
  if (scan->outer.empty() || scan->as<Scan>().table->features.has(Features::is_volatile)) return scan;
  Scan plain = scan->as<Scan>();
  plain.filter =
      build.all_of(split_conjuncts(plain.filter, [&](ScalarRef c) { return c->columns.intersects(scan->outer); }).rest);
  plain.computed.clear();
  return build.node(std::move(plain));
}

// Whether sampling is on, and the scan's filter is cheap enough. If sampling is off, notes that an estimate wanted it.
bool ScanEstimator::may_sample(const Scan& scan) {
  wanted_sample_ |= !sampling_budget_;
  return sampling_budget_ && scan.filter->cost * costs_.sampling.rows <= *sampling_budget_;
}

bool ScanEstimator::allow_sampling(double budget) {
  sampling_budget_ = budget;
  if (wanted_sample_) {
    frequencies_.clear();
    rows_.clear();
  }
  return std::exchange(wanted_sample_, false);
}

// The fixed column that `identifier` appears to determine, where the schema does not tell. Unless a sample refutes
// that, it is the safer guess: it is too high by no more than the rows that the identifier's index finds.
std::optional<Ownership> ScanEstimator::presumed_owner(Rel scan, const FixedColumn& identifier) {
  const Scan& op = scan->as<Scan>();
  const auto positions = [&](const FixedColumn& column) {
    return statistics_.sampled_positions(op, attribute_of(op, column.attribute));
  };
  for (const FixedColumn& tenant : tenants_.fixed_columns(scan)) {
    if (tenant.by_policy || !tenants_.may_determine(scan, identifier, tenant)) continue;
    if (!may_sample(op) || statistics_.sample(op).rows.empty() ||
        !refutes_dependency(positions(identifier), positions(tenant)))
      return Ownership{.tenant = &tenant, .is_declared = false};
  }
  return std::nullopt;
}

// Takes the filter on a tenant out of the estimate, as far as a filter on an identifier implies it. An application asks
// for its own tenant's rows, so `tenant_id = 1 AND project_id = 5` is about `project_id = 5`.
void ScanEstimator::discount_tenant_filter(Rel scan, ScanEstimate& estimate) {
  const Span<FixedColumn> fixed = tenants_.fixed_columns(scan);
  if (fixed.size() < 2) return;
  const FixedColumn* identifier = nullptr;
  std::optional<Ownership> owner;
  for (const FixedColumn& column : fixed) {
    if (column.by_policy || (identifier != nullptr && identifier->selectivity <= column.selectivity)) continue;
    auto found = tenants_.owner(scan, column.attribute);
    if (!found) found = presumed_owner(scan, column);
    if (!found || (column.has_joint_statistics && found->tenant->has_joint_statistics)) continue;
    identifier = &column;
    owner = found;
  }
  if (!owner) return;
  // Both filters together pass no more rows than the tenant has.
  const FixedColumn& tenant = *owner->tenant;
  const double passing = std::min(owner->row_fraction(), tenant.selectivity / identifier->selectivity);

  Vec<FilterPart> others = to_vec(estimate.parts);
  std::erase_if(others, [&](const FilterPart& part) { return part.attribute == tenant.attribute; });
  if (estimate.assumes_independence) {
    // The server's rows are rounded up to one, so start again from the parts.
    estimate.rows = estimate.table_rows * passing;
    for (const FilterPart& part : others) estimate.rows *= part.selectivity;
  } else {
    estimate.rows =
        passing * std::min(estimate.rows / tenant.selectivity, identifier->stored.rows * identifier->selectivity);
  }
  for (FilterPart& part : others) {
    if (part.attribute == identifier->attribute) part.selectivity *= passing;
  }
  estimate.parts = keep(others);
}

ScanEstimator::Rows ScanEstimator::rows(Rel scan) {
  if (const auto known = slot(rows_, scan->id)) return *known;
  const Rows rows = estimate_rows(scan);
  slot(rows_, scan->id) = rows;
  return rows;
}

ScanEstimator::Rows ScanEstimator::estimate_rows(Rel scan) {
  ScanEstimate stored = statistics_.estimate(scan->as<Scan>());
  if (scan->properties().max_rows <= 1) return {stored.rows, stored.rows};
  if (tenants_.fixes_key(scan)) return {1, 1};
  discount_tenant_filter(scan, stored);
  if (stored.parts.empty()) return {stored.rows, stored.rows};
  double max_selectivity = 1;  // Reached if the most selective part implies all the others.
  double product = 1;
  bool is_uncertain = false;
  for (const FilterPart& part : stored.parts) {
    max_selectivity = std::min(max_selectivity, part.max_selectivity);
    product *= part.selectivity;
    is_uncertain |= part.is_guess || part.max_selectivity > costs_.sampling.uncertain_part_factor * part.selectivity;
  }
  double selectivity = stored.rows / stored.table_rows;
  if (stored.parts.size() > 1 && !stored.assumes_independence)
    max_selectivity = std::sqrt(max_selectivity * selectivity);
  is_uncertain |=
      stored.assumes_independence && max_selectivity > costs_.sampling.uncertain_product_factor * selectivity;

  if (is_uncertain && max_selectivity >= costs_.estimates.least_sampled_selectivity &&
      !stored.is_expensive_to_plan(costs_) && may_sample(scan->as<Scan>())) {
    const auto [sample, visible] = statistics_.sample(scan->as<Scan>());
    if (const Observation seen = observe(sample, costs_.sampling); seen.trials > 0) {
      const double revised = visible * seen.revise(std::min(1.0, selectivity / visible), costs_.sampling);
      return {revised * stored.table_rows,
              std::max(revised, std::min(max_selectivity, visible * seen.highest())) * stored.table_rows};
    }
  }
  if (stored.assumes_independence)
    selectivity = std::max(selectivity, product * damping(stored.parts, costs_.estimates));
  return {selectivity * stored.table_rows, std::max(selectivity, max_selectivity) * stored.table_rows};
}

bool ScanEstimator::may_be_empty(Rel scan) {
  ScanEstimate stored = statistics_.estimate(scan->as<Scan>());
  if (stored.parts.empty() || scan->properties().max_rows <= 1 || stored.is_expensive_to_plan(costs_)) return false;
  discount_tenant_filter(scan, stored);
  if (stored.rows > std::max(1.0, costs_.estimates.least_known_selectivity * stored.table_rows)) return false;
  return !may_sample(scan->as<Scan>()) || observe(statistics_.sample(scan->as<Scan>()).rows, costs_.sampling).hits == 0;
}

const Frequencies* ScanEstimator::frequencies(Rel scan, int attribute) {
  if (const auto known = frequencies_.find({scan, attribute}); known != frequencies_.end()) return known->second;
  const Scan& op = scan->as<Scan>();
  const Attribute& column = attribute_of(op, attribute);
  const Frequencies* found = statistics_.frequencies(op, column);
  const bool filters_others = !op.filter->columns.is_subset_of({column.column});
  if (found != nullptr && filters_others &&
      found->skew(statistics_.column(op, column).distinct) >= costs_.estimates.notable_skew && may_sample(op)) {
    auto* weighted = make<Frequencies>(*found);
    reweight_by_sample(op, column, *weighted);
    found = weighted;
  }
  return frequencies_[{scan, attribute}] = found;
}

// Scales each common value's frequency by the rate at which its sampled rows pass the filter. A filter on other columns
// can favour or avoid those values: the largest accounts may be the least likely to be closed.
void ScanEstimator::reweight_by_sample(const Scan& scan, const Attribute& attribute, Frequencies& frequencies) {
  const Span<SampledRow> sample = statistics_.sample(scan).rows;
  if (sample.empty()) return;
  const Span<double> positions = statistics_.sampled_positions(scan, attribute);
  Observation all;
  Observation common;
  Observation rest;
  Vec<Observation> each(frequencies.common.size());
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const auto count = [&](Observation& seen) {
      seen.trials += 1;
      seen.hits += sample[i].passes ? 1 : 0;
    };
    count(all);
    if (std::isnan(positions[i])) continue;
    const Frequencies::Common* found = frequencies.find(positions[i]);
    count(found != nullptr ? common : rest);
    if (found != nullptr) count(each[found - frequencies.common.data()]);
  }
  if (all.hits < costs_.sampling.fewest_hits_to_reweight) return;

  // The pass rate of a group of rows, smoothed towards that of a wider group, which counts as `prior` further rows.
  const double prior = costs_.sampling.prior_rows;
  const auto rate = [&](const Observation& seen, double wider) {
    return (seen.hits + prior * wider) / (seen.trials + prior);
  };
  const double overall = all.hits / all.trials;
  double nulls = 1 - frequencies.rest;
  for (std::size_t i = 0; i < each.size(); ++i) {
    nulls -= frequencies.common[i].frequency;
    frequencies.common[i].frequency *= rate(each[i], rate(common, overall));
  }
  frequencies.rest *= rate(rest, overall);
  frequencies.rescale(std::max(0.0, nulls) * overall);
}

// The histogram's bounds serve as a sample of the other column's rows, so that table need not be read.
const ScanEstimator::Matches* ScanEstimator::look_up_keys(Rel scan, int key, const Frequencies& values,
                                                          bool with_common) {
  if (!may_sample(scan->as<Scan>())) return nullptr;
  if (const auto known = matches_.find({scan, key, &values, with_common}); known != matches_.end())
    return known->second;
  Vec<Value> wanted;
  if (with_common && double(values.common.size()) <= costs_.sampling.most_common_lookups) {
    for (const Frequencies::Common& common : values.common) wanted.push_back(common.value);
  }
  const std::size_t listed = wanted.size();
  const auto stride =
      std::size_t(std::max(1.0, double(values.bounds.size()) / std::max(1.0, costs_.sampling.bound_lookups)));
  for (std::size_t i = stride / 2; i < values.bounds.size(); i += stride) wanted.push_back(values.bounds[i]);

  const Scan& op = scan->as<Scan>();
  const Span<LookupResult> found = statistics_.look_up_keys(op, attribute_of(op, key), *values.type, wanted);
  const Matches* matches = nullptr;
  if (!found.empty()) {
    const auto rest = found.subspan(listed);
    matches = make<Matches>(Span<LookupResult>(found.data(), listed),
                            Observation{double(std::ranges::count(rest, LookupResult::passes)), double(rest.size())});
  }
  return matches_[{scan, key, &values, with_common}] = matches;
}

}  // namespace optimizer
