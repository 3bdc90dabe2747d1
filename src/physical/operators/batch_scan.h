// Reads a heap table, or each of its partitions, from start to end in batches.
#pragma once

#include "physical/batching.h"

namespace optimizer {

class BatchScan final : public BatchOperator<BatchScan> {
 public:
  explicit BatchScan(const Scan& scan, const AccessPath* path = nullptr) : logical(scan), path(path) {}

  const char* name() const override { return "batch"; }

  const BatchScan* specialise(const Costing& costing) const override {
    if (!may_work_ahead(costing.required)) return nullptr;
    const AccessPath* found = costing.model.paths.batch_path(logical, costing.required);
    return found == nullptr ? nullptr : make<BatchScan>(logical, found);
  }

  bool delivers(const Costing&) const override { return path != nullptr; }
  Vec<InputUse> requirements(const Costing&) const override { return {}; }
  // As for a TableScan, zero evaluations of the filter add its InitPlans.
  Price cost(Costing& costing) const override {
    return path->price + overhead(costing) + costing.evaluate(logical.filter, 0);
  }
  bool is_enabled(const Costing&) const override { return !path->disabled; }
  bool is_parallel_safe() const override { return path->parallel_safe; }
  const AccessPath* access_path() const override { return path; }

  const Scan& logical;
  const AccessPath* path;
};

}  // namespace optimizer
