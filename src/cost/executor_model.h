// The cost model of PostgreSQL's executor: what each of its nodes can deliver, needs and costs.
#pragma once

#include "cost/access_paths.h"
#include "cost/subquery_plans.h"

namespace optimizer {

class ExecutorModel final : public CostModel {
 public:
  ExecutorModel(Estimator& estimator, AccessPaths& paths, SubqueryPlans& subqueries, const Settings& settings)
      : estimator(estimator), paths(paths), subqueries(subqueries), settings(settings), formulas(settings.costs) {}

  Required simplify(Rel group, Required required) override;
  void add_steps(Algorithm algorithm, Rel expression, Rel group, const Required& required, Vec<Step>& out) override;
  void add_enforcers(Rel group, const Required& required, Vec<Step>& out) override;
  double rows_per_process(Rel group, const Required& required) override;

  Size size(Rel rel, const Required& required) { return {rows_per_process(rel, required), estimator.stats(rel).width}; }
  double processes(const Required& required) const { return parallel_divisor(required.workers, settings.costs); }

  // The leading keys, as far as they are likely to be needed to tell the rows apart.
  Vec<KeyShape> key_shapes(Rel rel, Span<SortKey> order);
  double key_weight(const ColumnSet& keys) const;
  // Whether an index or a grouping might deliver the column in order. It spares the search from asking where none can.
  bool may_come_sorted(Rel rel, ColumnId column);

  Estimator& estimator;
  AccessPaths& paths;
  SubqueryPlans& subqueries;
  const Settings& settings;
  Formulas formulas;
};

// One question to the model, as the files that answer it see it.
struct Costing {
  ExecutorModel& model;
  Rel rel;    // The expression.
  Rel group;  // Its group's representative.
  const Required& required;
  Vec<Step>& out;

  double rows() const { return model.rows_per_process(group, required); }
  bool is_partial() const { return required.distribution == Distribution::partial; }
  const CostSettings& costs() const { return model.settings.costs; }
  const EnabledMethods& enabled() const { return model.settings.enabled; }

  // The requirement for an input whose order the step keeps, if that input can supply it.
  std::optional<Required> passed_to(Rel input) const;

  Step& add(Algorithm algorithm, Cost cost, Span<InputUse> inputs) const;
  void charge(Step& step, ScalarRef scalar, double calls) const;
  void charge(Step& step, Span<Item> items, double calls) const;
};

void add_direct_steps(const Costing& costing);
void add_nested_loop_steps(const Costing& costing);
void add_hash_join_steps(const Costing& costing, Algorithm algorithm);
void add_merge_join_steps(const Costing& costing);
void add_hash_aggregate_steps(const Costing& costing);
void add_sorted_aggregate_steps(const Costing& costing);

}  // namespace optimizer
