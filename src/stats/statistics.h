// What estimation asks of the server.
#pragma once

#include "ir/node.h"

namespace optimizer {

// A table column's row of pg_statistic, or guesses if it has none.
struct StoredStatistics {
  double distinct = 200;
  double null_fraction = 0;
};

struct ScanEstimate {
  double rows = 1;
  double table_rows = 1;
  int workers = 0;  // How many a parallel scan would use.
};

class Statistics {
 public:
  virtual ScanEstimate estimate(const Scan& scan) = 0;
  virtual StoredStatistics column(const Table& table, int attribute) = 0;

  // Asks each operator's own estimator, which reads the common values and the histogram. A column that is not among
  // `attributes` counts as an unknown value.
  virtual double selectivity(const Table& table, ScalarRef predicate, Span<Attribute> attributes) = 0;

 protected:
  ~Statistics() = default;
};

}  // namespace optimizer
