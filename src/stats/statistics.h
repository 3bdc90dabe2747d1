// The interface through which estimation reads the server's statistics and samples. pg/access/ implements it.
#pragma once

#include "base/cost_parameters.h"
#include "ir/operator.h"
#include "stats/frequencies.h"

namespace optimizer {

// A table column's row of pg_statistic, or guesses if it has none.
struct StoredStatistics {
  double distinct = CostParameters::Estimates().unknown_distinct;
  double null_fraction = 0;
  double rows = 1;  // The rows that these figures describe: the table's, or those of its unpruned partitions.
  bool is_stored_in_order = false;
  bool has_key_type = false;  // An integer or a UUID, as surrogate keys are.
};

// A column that a scan equates with a value or a list of values, or that a row-security policy filters by. It need not
// be among the scan's attributes.
struct FixedColumn {
  int attribute;
  StoredStatistics stored;
  double selectivity;    // Among `stored.rows`.
  std::uint64_t values;  // A bit for each expression that it equals. Columns with a bit in common have the same values.
  bool is_one_value;
  bool by_policy;
  bool has_joint_statistics;  // The server estimated the condition together with others, by extended statistics.
};

// A functional dependency between two attributes, from extended statistics.
struct StoredDependency {
  int from;
  int to;
  bool operator==(const StoredDependency&) const = default;
};

// The table that a foreign key refers to, which the query need not read.
struct ReferencedTable {
  double rows = 0;         // Zero if unknown.
  Span<ObjectId> parents;  // The tables that its own foreign keys refer to.
};

// The estimate for those conjuncts of a scan's filter that read the same set of columns.
struct FilterPart {
  int attribute;  // The column that they read, or zero if they read several.
  double selectivity;
  // The worst case: a parameter is the most common value, or all rows that are newer than the statistics pass.
  double max_selectivity;
  bool is_guess;  // No statistics describe these conjuncts.
};

// The server's estimate for a scan.
struct ScanEstimate {
  double rows = 1;
  double table_rows = 1;
  double cost = 0;           // Of its cheapest plan.
  double planning_cost = 0;  // The time that the server took to plan it, in the same units.
  int workers = 0;           // How many a parallel scan would use.
  Span<FilterPart> parts;
  // `rows` comes from the product of the parts: no extended statistics relate them.
  bool assumes_independence = false;

  // Whether the server is slow to plan the scan, as with dozens of partitions or an IN list of thousands of values.
  bool is_expensive_to_plan(const CostParameters& costs) const {
    return planning_cost > costs.effort.expensive_planning_cost;
  }
};

// A row of a table's sample, and whether a scan's filter lets it pass.
struct SampledRow {
  std::uint32_t page;
  bool passes;
};

// A sample of the rows that the user may see.
struct Sample {
  Span<SampledRow> rows;
  double visible_fraction = 1;  // The fraction of the table that its policies are estimated to show.
};

// Whether a key that was looked up found a row that passes the scan's filter.
enum class LookupResult : std::uint8_t { absent_or_rejected, passes };

class Statistics {
 public:
  virtual ScanEstimate estimate(const Scan& scan) = 0;
  virtual StoredStatistics column(const Scan& scan, const Attribute& attribute) = 0;

  // A column's distribution among the rows that pass the scan's conjuncts on that column alone. Null if it has no
  // statistics that the user may see, or those conjuncts cannot be tested on them.
  virtual const Frequencies* frequencies(const Scan& scan, const Attribute& attribute) = 0;

  // The selectivity of a predicate on one table, from its operators' own estimators. A column that is not among
  // `attributes` counts as an unknown value.
  virtual double selectivity(const Table& table, ScalarRef predicate, Span<Attribute> attributes) = 0;

  // The number of distinct combinations of these expressions in the whole table. Nothing unless it has extended
  // statistics or an index on an expression.
  virtual std::optional<double> combinations(const Table& table, Span<ScalarRef> values,
                                             Span<Attribute> attributes) = 0;
  virtual Span<StoredDependency> dependencies(const Table& table) = 0;

  virtual Span<FixedColumn> fixed_columns(const Scan& scan) = 0;
  virtual ReferencedTable referenced_table(ObjectId table) = 0;

  // A few hundred rows of the table, page by page, and the same ones each time. Empty if the user may not read the
  // table, or the filter is not safe to run, or reads large values.
  virtual Sample sample(const Scan& scan) = 0;
  // The position of a column's value in each sampled row, or NaN for a null or a large value. `sample` must have
  // returned rows.
  virtual Span<double> sampled_positions(const Scan& scan, const Attribute& attribute) = 0;
  // Looks each value up in a unique index on `key`. Empty if there is no such index, or where `sample` may not read.
  virtual Span<LookupResult> look_up_keys(const Scan& scan, const Attribute& key, const Type& type,
                                          Span<Value> values) = 0;

 protected:
  ~Statistics() = default;
};

}  // namespace optimizer
