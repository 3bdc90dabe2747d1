// Runs a query block by the stock planner's plan. That plan includes the reader's filter, the required order and any
// LIMIT, all of which it may send to a foreign server.
#pragma once

#include "ir/query_block.h"
#include "physical/operator.h"

namespace optimizer {

class BlockScan final : public Direct<BlockScan, Generate> {
 public:
  BlockScan(const Generate& generate, const BlockRequest& request) : Direct(generate), request(request) {}

  const BlockScan* specialise(const Costing& costing) const override {
    const Required& required = costing.required;
    if (required.distribution != Distribution::single) return nullptr;
    if (request.limit != nullptr) return costing.is_met_by(request.order) ? this : nullptr;
    return make<BlockScan>(logical, BlockRequest{required.order, nullptr, required.fraction});
  }

  bool delivers(const Costing&) const override { return true; }
  Vec<InputUse> requirements(const Costing&) const override { return {}; }
  // The estimate includes the expressions but not their InitPlans. Pricing zero evaluations adds just those.
  Price cost(Costing& costing) const override {
    const BlockEstimate planned = estimate();
    Price price = Price{{planned.startup_cost, planned.total_cost}} + costing.evaluate(logical.args, 0);
    return logical.filter == nullptr ? price : price + costing.evaluate(logical.filter, 0);
  }
  bool is_enabled(const Costing&) const override { return !estimate().disabled; }

  BlockRequest request;

 private:
  BlockEstimate estimate() const { return logical.generator->block->estimate(logical, request); }
};

}  // namespace optimizer
