// Estimates rows, and carries column statistics from the tables up through every operator.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/settings.h"
#include "ir/builder.h"
#include "stats/relation_key.h"
#include "stats/scans.h"

namespace optimizer {

// The estimates for a relation: for one execution, over all processes.
struct Stats {
  double rows = 1;
  double width = 0;
  int workers = 0;  // The workers that a parallel plan would use. Zero if the rows cannot be divided among workers.
  // The factor by which the true row count may plausibly exceed `rows`. It is 1 if statistics or keys back `rows`.
  double row_uncertainty = 1;
};

// The estimates for one column of a relation.
struct ColumnStats {
  double distinct = CostParameters::Estimates().unknown_distinct;
  // The distinct count before joins, and filters on other columns, removed rows at random.
  double domain = CostParameters::Estimates().unknown_distinct;
  double null_fraction = 0;
  Rel source = nullptr;  // The operator that produces the column. Columns of one source are likely to be correlated.
  // The table column that it comes from, for the server's selectivity estimators. A security barrier clears `table`,
  // because those estimators run the user's operators on stored values.
  const Table* table = nullptr;
  int attribute = 0;
  // The column as an expression over the attributes of the scan `origin`, for finding its extended statistics. Both are
  // null if it has other sources, or lies behind a security barrier.
  Rel origin = nullptr;
  ScalarRef definition = nullptr;
  Rel scan = nullptr;         // The uncorrelated scan whose common values and histogram describe the column, if any.
  bool is_regrouped = false;  // A join, grouping, LIMIT or filter may have changed the values' frequencies.
  bool is_stored_in_order = false;  // The table's physical order follows the column.
};

// The cardinality estimator of one planning run. It computes each estimate on first use, and caches it by node.
class Estimator {
 public:
  Estimator(Builder& build, Statistics& statistics, const Settings& settings, RowCountSource* row_counts = nullptr);

  // Records the definition of each CTE in the tree, so that its scans can be estimated.
  void find_ctes(Rel rel);
  // A leaf with the columns and column statistics of `rel`, but with `rows` rows. It may be read only once.
  Rel stand_in(Rel rel, double rows);

  // Turns sampling on if the statement is expensive enough to repay it, and drops the estimates that may then change.
  void consider_sampling(Rel statement);

  const Stats& stats(Rel rel);
  double rows(Rel rel) { return stats(rel).rows; }

  // Adopts a row count that the caller has worked out, unless the relation has an estimate already.
  void suggest_rows(Rel rel, double rows);

  // The sum of the rows of all operators in the tree: a crude cost that needs no physical plan.
  double cumulative_rows(Rel rel);
  // A guess at the cost of the tree's best plan, which needs no search.
  double rough_cost(Rel rel);

  // The key that identifies the relation to a RowCountSource, and in a finished plan.
  RelationKey key(Rel rel) { return keys_.of(rel); }
  // The RowCountSource's row count for a join of some of the graph's inputs, if it has one.
  std::optional<double> supplied_rows(const JoinGraph& graph, InputSet set);

  // Whether the relation is a filtered scan or a HAVING, and there is no evidence that any row passes.
  bool may_be_empty(Rel rel);

  // Whether it is worth asking the server to plan a scan again, with an order or a parameter. False if the scan is
  // expensive to plan, and runs in less time than that planning takes. True for any other operator, and under hints.
  bool repays_replanning(Rel rel);

  // Whether an index might deliver the relation's rows in this order, one by one.
  bool may_walk_index(Rel rel, Span<SortKey> order);

  // Whether the index look-up `lookup` searches the outer row's own table for that row's own key, and the table is
  // stored in key order. The matches are then on or beside the page that has just been read.
  bool finds_neighbours(Rel outer, Rel lookup);

  ColumnStats column(Rel rel, ColumnId column);
  // The estimates for an expression over the columns of `input`.
  ColumnStats expression(Rel input, ScalarRef scalar);
  // The number of distinct combinations of `keys` in the relation.
  double groups(Rel rel, const ColumnSet& keys);

  // The number of distinct combinations of `columns` in the whole table that they come from, if its extended statistics
  // tell.
  std::optional<double> stored_combinations(Rel rel, const ColumnSet& columns);

  // The fraction of the inputs' cross product that passes the predicate.
  double selectivity(ScalarRef predicate, Span<Rel> inputs);

  // The rows of the scanned table, before the scan's filter.
  double table_rows(Rel scan) { return stored_estimate(scan).table_rows; }
  double width(const ColumnSet& columns) const;
  const CostParameters& costs() const { return settings_.costs; }
  hints::Guide* guide() const { return settings_.guide; }
  Builder& builder() const { return build_; }
  ScanEstimator& scans() { return scans_; }

 private:
  struct RowsOf;
  struct ColumnOf;
  // The relation that a CTE's scans read. For a recursion's work table it is the non-recursive arm.
  struct CteSource {
    const Cte* cte;
    bool recursive;
    Rel rel;
    Vec<Attribute> attributes;
  };

  const CteSource* source_of(const Cte* cte, bool recursive) const;
  const Stats& remember(Rel rel, double rows);
  int workers(Rel rel);
  double row_uncertainty(Rel rel, double rows);
  ScanEstimate stored_estimate(Rel scan);
  Rel uncorrelated(Rel scan);
  double lookup_selectivity(Rel scan, const ColumnSet& keys);
  void find_definition(Rel input, ScalarRef scalar, ColumnStats& stats);
  double possible_combinations(Rel rel, const ColumnSet& keys, double product);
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
  Vec<Rel> uncorrelated_;    // By node id.
  Vec<Vec<std::pair<ColumnId, ColumnStats>>> columns_;
  Vec<CteSource> ctes_;
};

// The number by which a parallel plan divides its work: the workers, plus the leader's spare fraction of its time.
inline double parallel_divisor(int workers, const CostParameters& costs) {
  if (workers == 0) return 1;
  return workers + (costs.leader_participates ? std::max(0.0, 1 - costs.executor.leader_time_per_worker * workers) : 0);
}

// A pessimistic row count, for pricing a plan whose cost explodes if the estimate is too low, such as a nested loop
// without an index.
double worst_case_rows(double rows, double uncertainty, const CostParameters& costs);

// How many of `distinct` values survive when `fraction` of `rows` rows is kept at random (Yao, 1977).
double surviving_values(double distinct, double rows, double fraction);

// Limits a row count to at least one, and to a size at which products stay finite.
inline double clamp_rows(double rows) { return std::isnan(rows) ? 1 : std::clamp(rows, 1.0, 1e100); }

}  // namespace optimizer
