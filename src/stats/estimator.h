// Estimates rows, and carries column statistics from the tables up through every operator.
#pragma once

#include "base/settings.h"
#include "ir/builder.h"
#include "stats/relation_key.h"
#include "stats/scans.h"

namespace optimizer {

// The estimates for a relation: for one execution, over all processes.
struct Stats {
  double rows = 1;
  double width = 0;
  int workers = 0;  // How many workers could each produce part of the rows.
  // Under LIMIT, assume that at least this fraction of the relation has to be computed. The rows that pass a filter may
  // be far fewer than estimated, or sit at the far end of an index, so a plan that expects them early may read all.
  double min_scan_fraction = 0;
  // How many times `rows` it would be no surprise to get. It is 1 where statistics or keys settle the matter.
  double row_uncertainty = 1;
};

// The estimates for one column of a relation.
struct ColumnStats {
  double distinct = 200;
  double domain = 200;  // Its distinct values before filters on other columns, and joins, thinned them.
  double null_fraction = 0;
  Rel source = nullptr;  // The operator that made it. Columns of one source are likely to be correlated.
  // Where the server's estimators may look it up. A security barrier clears this, as they run the user's operators
  // on the stored values.
  const Table* table = nullptr;
  int attribute = 0;
  Rel scan = nullptr;         // That has its common values and histogram. It reads no outer column.
  bool is_regrouped = false;  // Its values are still the scan's, but no longer as frequent.
  bool is_stored_in_order = false;
};

class Estimator {
 public:
  Estimator(Builder& build, Statistics& statistics, const Settings& settings, RowCountSource* row_counts = nullptr);

  // Learns where the tree's CTE scans get their rows.
  void find_ctes(Rel rel);

  // Lets the estimates use samples from now on, if the statement is costly enough to repay them.
  void consider_sampling(Rel statement);

  const Stats& stats(Rel rel);
  double rows(Rel rel) { return stats(rel).rows; }

  // Records an estimate that the caller has already made, unless there is one.
  void suggest_rows(Rel rel, double rows);

  // The rows of the whole tree added up: a cost that needs no physical plan.
  double cumulative_rows(Rel rel);

  // The key by which a RowCountSource, or whoever watches the plan run, knows the relation.
  RelationKey key(Rel rel) { return keys_.of(rel); }
  // The rows that the RowCountSource gives for a join of some of the graph's inputs, if it gives any.
  std::optional<double> supplied_rows(const JoinGraph& graph, InputSet set);

  // Whether it is a filtered scan or a HAVING for which nothing shows that any row passes.
  bool may_be_empty(Rel rel);

  // False for a scan that the server takes longer to plan again, with an order or a parameter, than to run as it is.
  bool repays_replanning(Rel rel);

  // The least share of a plan's work that finding the first rows in this order must be expected to take.
  double min_scan_fraction_in_order(Rel rel, Span<SortKey> order);

  // Whether each run of the look-up finds the outer row's neighbours in its own table, as an order's other lines are.
  bool finds_neighbours(Rel outer, Rel lookup);

  ColumnStats column(Rel rel, ColumnId column);
  ColumnStats expression(Rel input, ScalarRef scalar);
  double groups(Rel rel, const ColumnSet& keys);

  // Over the product of the inputs.
  double selectivity(ScalarRef predicate, Span<Rel> inputs);

  double table_rows(Rel scan) { return stored_estimate(scan).table_rows; }
  double width(const ColumnSet& columns) const;
  const CostParameters& costs() const { return settings_.costs; }
  Builder& builder() const { return build_; }
  ScanEstimator& scans() { return scans_; }

 private:
  struct RowsOf;
  struct ColumnOf;
  struct CteSource {
    const Cte* cte;
    bool recursive;
    Rel rel;
    Vec<Attribute> attributes;
  };

  const CteSource* source_of(const Cte* cte, bool recursive) const;
  const Stats& remember(Rel rel, double rows);
  int workers(Rel rel);
  double min_scan_fraction(Rel rel, double rows, double uncertainty);
  double row_uncertainty(Rel rel, double rows);
  double rough_cost(Rel rel);
  ScanEstimate stored_estimate(Rel scan);
  std::optional<double> stored_combinations(Rel rel, Span<ScalarRef> values);
  std::optional<ColumnStats> find_column(Span<Rel> inputs, ScalarRef scalar);
  std::optional<double> ask_server(ScalarRef predicate, Span<Rel> inputs);
  double comparison_selectivity(ScalarRef predicate, Span<Rel> inputs);
  std::optional<double> counter_selectivity(ScalarRef predicate, Span<Rel> inputs);

  Builder& build_;
  Statistics& statistics_;
  const Settings& settings_;
  RowCountSource* row_counts_;
  RelationKeys keys_;
  ScanEstimator scans_;
  Vec<const Stats*> stats_;  // By node id.
  Vec<Vec<std::pair<ColumnId, ColumnStats>>> columns_;
  Vec<CteSource> ctes_;
};

// How many processes' worth of work the workers and the leader do together. Each does one over this of the work.
double parallel_divisor(int workers, const CostParameters& costs);

// The rows for which to price a plan that more rows than estimated would ruin.
double worst_case_rows(double rows, double uncertainty, const CostParameters& costs);

// The risk factor on the runs of an index loop, whose cost grows only in step with its outer rows. It is 1 unless those
// rows are a wild guess.
double lookup_premium(double uncertainty, const CostParameters& costs);

// How many of `distinct` values survive when `fraction` of `rows` rows is kept at random (Yao, 1977).
double surviving_values(double distinct, double rows, double fraction);

// At least one, and small enough that products stay finite.
double clamp_rows(double rows);

}  // namespace optimizer
