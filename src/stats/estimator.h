// Estimates rows, and carries column statistics from the tables up through every operator.
#pragma once

#include "base/settings.h"
#include "ir/builder.h"
#include "stats/scans.h"

namespace optimizer {

// For one execution, over all processes.
struct Stats {
  double rows = 1;
  double width = 0;
  int workers = 0;  // How many could each produce a share of the rows.
  // The least share of its work that a plan for its first rows must be expected to do. Filtered rows may sit at the
  // far end of an index, or be far fewer than estimated, and a plan that bets on meeting them early may read all.
  double min_scan_fraction = 0;
  // Confidence: how many times `rows` it would be no surprise to get. One where statistics or keys settle the matter.
  double row_uncertainty = 1;
};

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
  Estimator(Builder& build, Statistics& statistics, const Settings& settings);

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

  // `worst_case_rows`, unless there provably are fewer.
  double cautious_rows(Rel rel);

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
  double doubt(Rel rel, double rows, double spread);
  double spread(Rel rel, double rows);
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
  ScanEstimator scans_;
  Vec<const Stats*> stats_;  // By node id.
  Vec<Vec<std::pair<ColumnId, ColumnStats>>> columns_;
  Vec<CteSource> ctes_;
};

// The chance that we give an estimate of being as far off as is plausible.
constexpr double chance_of_surprise = 0.1;

// The share of the work that falls on one process is one over this.
double parallel_divisor(int workers, const CostSettings& costs);

// The rows to price a plan for if too many of them would ruin it.
double worst_case_rows(double rows, double spread);

// The factor on the runs of a loop that grows only in step with its outer rows. It is one for all but wild guesses.
double loop_premium(double spread);

// How many of `distinct` values survive when `fraction` of `rows` rows is kept at random (Yao, 1977).
double surviving_values(double distinct, double rows, double fraction);

// At least one, and small enough that products stay finite.
double clamp_rows(double rows);

}  // namespace optimizer
