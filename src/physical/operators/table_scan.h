// Reads one table by the access path that the server finds cheapest for the requirement.
#pragma once

#include <algorithm>

#include "physical/operator.h"

namespace optimizer {

class TableScan final : public Direct<TableScan, Scan> {
 public:
  explicit TableScan(Rel scan, const AccessPath* path = nullptr) : Direct(scan->as<Scan>()), path(path), scan_(scan) {}

  const TableScan* specialise(const Costing& costing) const override {
    const Span<SortKey> order = costing.required.order;
    if (!order.empty() && !costing.model.estimator.repays_replanning(scan_)) return nullptr;
    if (is_equated_after_conversion(columns_of(order))) return nullptr;
    const AccessPath* best = costing.model.paths.best_path(logical, costing.required);
    return best == nullptr ? nullptr : make<TableScan>(scan_, best);
  }

  bool delivers(const Costing&) const override { return path != nullptr; }
  Vec<InputUse> requirements(const Costing&) const override { return {}; }
  // The path's price includes the filter but not its InitPlans. Pricing zero evaluations of the filter adds just those.
  Price cost(Costing& costing) const override { return path->price + costing.evaluate(logical.filter, 0); }
  bool is_enabled(const Costing&) const override { return !path->disabled; }
  bool is_parallel_safe() const override { return path->parallel_safe; }
  const AccessPath* access_path() const override { return path; }

  const AccessPath* path;

 private:
  // Whether the filter has `t = $1` for one of these columns, with a timestamp on one side and a timestamptz on the
  // other. The server takes t to be constant and therefore sorted, though two timestamps can equal one timestamptz.
  bool is_equated_after_conversion(const ColumnSet& columns) const {
    return std::ranges::any_of(conjuncts(logical.filter), [&](ScalarRef test) {
      const auto is_converted = [&](std::size_t operand) {
        return test->function->converts[operand] && test->args[operand]->columns.intersects(columns);
      };
      return test->is(ScalarKind::comparison) && test->function->comparison == Comparison::equal &&
             (is_converted(0) || is_converted(1));
    });
  }

  Rel scan_;
};

}  // namespace optimizer
