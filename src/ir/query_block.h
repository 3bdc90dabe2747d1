// A query block that the stock planner plans, because it can send the block's work to a foreign server. The IR reads it
// through a Generate. pg/access/ implements this interface.
#pragma once

#include "ir/operator.h"

namespace optimizer {

// How a block is read, apart from the Generate's own filter.
struct BlockRequest {
  Span<SortKey> order;
  const Limit* limit = nullptr;  // A LIMIT and OFFSET over `order`, to be applied after the filter.
  double fraction = 1;           // The fraction of the result that will be read.
  bool operator==(const BlockRequest&) const = default;
};

// The stock planner's estimates for its best plan of a block.
struct BlockEstimate {
  double rows;
  double startup_cost;
  double total_cost;
  bool disabled;  // By an `enable_*` setting.
};

class QueryBlock {
 public:
  // Plans the block on first use. `generate` must be an interned operator.
  virtual BlockEstimate estimate(const Generate& generate, const BlockRequest& request) = 0;

  // Whether an output is an expression, which a filter on that output would take along below the block's own filters.
  // False for a table's column and for an aggregate's result.
  virtual bool is_computed(int attribute) const = 0;

 protected:
  ~QueryBlock() = default;
};

}  // namespace optimizer
