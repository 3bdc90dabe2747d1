// What estimation asks of the server.
#pragma once

#include "ir/operator.h"
#include "stats/frequencies.h"

namespace optimizer {

// A table column's row of pg_statistic, or guesses if it has none.
struct StoredStatistics {
  double distinct = 200;
  double null_fraction = 0;
  double rows = 1;  // That it describes: those of the partitions that remain.
  bool is_stored_in_order = false;
};

// The conjuncts of a scan's filter that read the same columns.
struct FilterPart {
  int attribute;  // Zero if it reads several.
  double selectivity;
  double max_selectivity;  // If a parameter is the commonest value, or all the rows that are newer than the statistics
                           // pass.
  bool is_guess;           // No statistics describe it.
};

struct ScanEstimate {
  double rows = 1;
  double table_rows = 1;
  double cost = 0;           // Of its cheapest plan.
  double planning_cost = 0;  // The time that the server took to plan it, in the same units.
  int workers = 0;           // How many a parallel scan would use.
  Span<FilterPart> parts;
  bool assumes_independence = false;  // `rows` is the product of the parts, as no extended statistics join them.

  // It has dozens of partitions, or a list of thousands of values.
  bool is_expensive_to_plan() const { return planning_cost > 100; }
};

// A row of a table's sample, and whether a scan's filter lets it pass.
struct SampledRow {
  std::uint32_t page;
  bool passes;
};

enum class LookupResult : std::uint8_t { absent_or_rejected, passes };

class Statistics {
 public:
  virtual ScanEstimate estimate(const Scan& scan) = 0;
  virtual StoredStatistics column(const Scan& scan, const Attribute& attribute) = 0;

  // Narrowed by the scan's conjuncts that read only this column. Null if there are none that the user may see.
  virtual const Frequencies* frequencies(const Scan& scan, const Attribute& attribute) = 0;

  // Asks each operator's own estimator, which reads the common values and the histogram. A column that is not among
  // `attributes` counts as an unknown value.
  virtual double selectivity(const Table& table, ScalarRef predicate, Span<Attribute> attributes) = 0;

  // The combinations of these values in the whole table, if it has extended statistics or an index on an expression.
  virtual std::optional<double> combinations(const Table& table, Span<ScalarRef> values,
                                             Span<Attribute> attributes) = 0;

  // These read the table itself, and return nothing if that is not allowed or the filter is not safe to run.
  // A few hundred rows, page by page, and the same ones each time.
  virtual Span<SampledRow> sample(const Scan& scan) = 0;
  // The position of a column's value in each of those rows, or NaN for a null.
  virtual Span<double> sampled_positions(const Scan& scan, const Attribute& attribute) = 0;
  // Looks each value up in a unique index on the attribute.
  virtual Span<LookupResult> look_up_keys(const Scan& scan, const Attribute& key, const Type& type,
                                          Span<Value> values) = 0;

 protected:
  ~Statistics() = default;
};

}  // namespace optimizer
