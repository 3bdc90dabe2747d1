// Estimates for one table: the server's, corrected for correlated filters and checked against a sample.
#pragma once

#include "base/cost_parameters.h"
#include "base/hash_map.h"
#include "ir/builder.h"
#include "stats/observation.h"
#include "stats/statistics.h"

namespace optimizer {

// Each `scan` here is a Scan that reads no outer column.
class ScanEstimator {
 public:
  ScanEstimator(Statistics& statistics, const CostParameters::Estimates& parameters)
      : statistics_(statistics), parameters_(parameters) {}

  struct Rows {
    double expected;
    double plausible;  // The most that would be no surprise.
  };
  Rows rows(Rel scan);

  // Whether the estimate is the least that the server gives any filter, and no sampled row passes.
  bool may_be_empty(Rel scan);

  // Of the rows that pass the whole filter. Null if unknown.
  const Frequencies* frequencies(Rel scan, int attribute);

  // Which of another column's values find a row of `scan` by its unique key.
  struct Matches {
    Span<LookupResult> common;  // For each of the common values, or empty if they were not looked up.
    Observation rest;           // For the rows that have other values.
  };
  const Matches* look_up_keys(Rel scan, int key, const Frequencies& values, bool with_common);

  // The share of the table that an index on the attribute passes before the filter first holds, if the sample shows
  // that to be more than chance. Otherwise zero.
  double fraction_before_first_match(Rel scan, int attribute, bool descending);

  // Until this is called, all estimates come from pg_statistic. Returns whether a sample might change any of them.
  bool allow_sampling();

 private:
  bool may_sample();
  void reweight_by_sample(const Scan& scan, const Attribute& attribute, Frequencies& frequencies);

  Statistics& statistics_;
  const CostParameters::Estimates& parameters_;
  bool sampling_ = false;
  bool wanted_sample_ = false;
  HashMap<std::pair<Rel, int>, const Frequencies*> frequencies_;
  HashMap<std::pair<Rel, const Frequencies*>, const Matches*> matches_;
};

// The scan without the conjuncts that read outer columns. A TABLESAMPLE is left as it is: its clause is no condition.
Rel without_outer_references(Builder& build, Rel scan);

}  // namespace optimizer
