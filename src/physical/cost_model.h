// What physical operators consult to price themselves: estimates, formulas, settings, and the plans of scans and
// subqueries.
#pragma once

#include "physical/access_paths.h"
#include "physical/subquery_plans.h"

namespace optimizer {

// What costing knows of one relation. The search derives it once for each memo group.
struct Derived {
  Rel rel;  // The group's normal form, for its columns and logical properties.
  const Stats& stats;
  // The order that the rows have anyway after a window, a LIMIT or a subquery's ORDER BY (an interesting order).
  Span<SortKey> natural_order;
  // The subquery's Sort, if `natural_order` comes from one. A reader such as `array_agg` may rely on all its keys.
  Rel sorted_subquery = nullptr;
  // The orders that have been asked of the relation, each with its simplest form.
  mutable Vec<std::pair<Span<SortKey>, Span<SortKey>>> simplified_orders{};

  Span<SortKey> simplified(Span<SortKey> order) const;
};

class CostModel {
 public:
  CostModel(Estimator& estimator, AccessPaths& paths, SubqueryPlans& subqueries, const Settings& settings)
      : estimator(estimator), paths(paths), subqueries(subqueries), settings(settings), formulas(settings.costs) {}

  const Derived& derive(Rel normal_form);

  // Turns a requirement into the weakest that is equivalent for this relation. For example, it drops a constant key.
  virtual void simplify(const Derived& relation, Required& required) const;

  // The operators that can give a plan a property that it lacks, in the order in which to try them.
  virtual Span<const PhysicalOperator*> enforcers() const;

  // The number by which a plan with this requirement divides its work: 1 unless the distribution is partial.
  double processes(const Required& required) const { return parallel_divisor(required.workers, settings.costs); }
  double rows_per_process(double rows, const Required& required) const {
    return clamp_rows(rows / processes(required));
  }

  // The distinct counts and weights of an order's leading keys, as many as are likely to be needed to tell the rows
  // apart.
  Vec<KeyShape> key_shapes(Rel rel, Span<SortKey> order);
  // The cost of comparing or hashing these keys, where one integer has 1.
  double key_weight(const ColumnSet& keys) const;
  // Whether an index, a grouping or a set operation might deliver the column in order. If not, plans that depend on
  // presorted input are not tried.
  bool may_come_sorted(Rel rel, ColumnId column);

  Estimator& estimator;
  AccessPaths& paths;
  SubqueryPlans& subqueries;
  const Settings& settings;
  Formulas formulas;
};

}  // namespace optimizer
