// The interface through which costing gets the server's paths for the scan of one table. pg/access/ implements it.
#pragma once

#include "cost/cost.h"
#include "hints/scan_choice.h"
#include "ir/operator.h"
#include "physical/required.h"

namespace optimizer {

// A way to read one table, which the server has planned.
struct AccessPath {
  Price price;
  bool disabled = false;  // By an `enable_*` setting.
  bool parallel_safe = false;
  bool tests_rows = true;  // It may read rows that it then rejects. If not, an index serves its whole filter.
  bool defies_hint = false;
};

class AccessPaths {
 public:
  // The cheapest path that meets the requirement without a Sort or a Gather, or null if there is none.
  virtual const AccessPath* best_path(const Scan& scan, const Required& required) = 0;

  // The path that reads the table from start to end, priced for batches. Null if it cannot be read in batches.
  virtual const AccessPath* batch_path(const Scan&, const Required&) { return nullptr; }

  // How one of those paths reads the table, or each of its partitions.
  virtual Vec<hints::Reading> readings(const AccessPath&) { return {}; }

  // The time that the server has taken to plan scans so far, in units of cost.
  virtual double time_spent() const { return 0; }

 protected:
  ~AccessPaths() = default;
};

}  // namespace optimizer
