// Estimates for one table: the server's, corrected for correlated filters and checked against a sample.
#pragma once

#include "base/cost_parameters.h"
#include "base/hash_map.h"
#include "ir/builder.h"
#include "stats/observation.h"
#include "stats/tenants.h"

namespace optimizer {

// Every `scan` argument must be a Scan that reads no outer column.
class ScanEstimator {
 public:
  ScanEstimator(Statistics& statistics, const CostParameters& costs)
      : statistics_(statistics), costs_(costs), tenants_(statistics, costs) {}

  struct Rows {
    double expected;
    double plausible;  // A pessimistic bound: the most rows that the statistics make plausible.
  };
  Rows rows(Rel scan);

  // Whether the filter may well pass no row: the estimate is too small to be trusted, and no sampled row passes.
  bool may_be_empty(Rel scan);

  // The distribution of a column among the rows that pass the scan's filter. Null if unknown.
  const Frequencies* frequencies(Rel scan, int attribute);

  // The result of `look_up_keys`.
  struct Matches {
    Span<LookupResult> common;  // One for each common value, or empty if those were not looked up.
    Observation rest;           // The hits among the histogram bounds, which stand for all other values.
  };
  // Looks up another column's stored `values` in the unique index on attribute `key`, to see which find a row that
  // passes the scan's filter. Null if sampling is off, or the index cannot be read.
  const Matches* look_up_keys(Rel scan, int key, const Frequencies& values, bool with_common);

  // Turns sampling on; until then, all estimates come from pg_statistic. `budget` is the most that testing a filter on
  // one sample may cost. Returns whether an earlier estimate wanted a sample, and so may now change.
  bool allow_sampling(double budget);

  Tenants& tenants() { return tenants_; }

 private:
  Rows estimate_rows(Rel scan);
  void discount_tenant_filter(Rel scan, ScanEstimate& estimate);
  std::optional<Ownership> presumed_owner(Rel scan, const FixedColumn& identifier);
  bool may_sample(const Scan& scan);
  void reweight_by_sample(const Scan& scan, const Attribute& attribute, Frequencies& frequencies);

  Statistics& statistics_;
  const CostParameters& costs_;
  Tenants tenants_;
  std::optional<double> sampling_budget_;  // Nothing while sampling is off.
  bool wanted_sample_ = false;
  Vec<std::optional<Rows>> rows_;  // By node id.
  HashMap<std::pair<Rel, int>, const Frequencies*> frequencies_;
  HashMap<std::tuple<Rel, int, const Frequencies*, bool>, const Matches*> matches_;
};

// The scan without the conjuncts that read outer columns. A TABLESAMPLE scan is returned unchanged, because its
// sampling clause is stored as a conjunct and cannot be dropped.
Rel without_outer_references(Builder& build, Rel scan);

}  // namespace optimizer
