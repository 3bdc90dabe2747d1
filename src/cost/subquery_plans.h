// Plans the subqueries that remain inside expressions, and prices expressions with them.
#pragma once

#include "cost/formulas.h"
#include "physical/cost_model.h"
#include "stats/estimator.h"

namespace optimizer {

struct SubqueryPlan {
  const PhysicalPlan* plan;
  bool hashable;  // An IN whose rows fit in a hash table, which cannot spill.
  double once;
  double per_call;
};

class SubqueryPlans {
 public:
  SubqueryPlans(Subplanner& subplanner, Estimator& estimator, const Settings& settings)
      : subplanner_(subplanner), estimator_(estimator), settings_(settings) {}

  // A subquery has one plan, made for the number of calls that its first user expects.
  const SubqueryPlan& plan(ScalarRef subquery, double calls = 1);

  // Of evaluating the expression `calls` times in each of `loops` runs, per run.
  Cost evaluation(ScalarRef scalar, double calls, double loops);

  bool is_parallel_safe(const Operator& op);

 private:
  SubqueryPlan make_plan(ScalarRef subquery, double calls);

  Subplanner& subplanner_;
  Estimator& estimator_;
  const Settings& settings_;
  Vec<const SubqueryPlan*> plans_;  // By scalar id.
};

// Whether the test of an ANY is a list of hashable equalities, each with the subquery's side on the right.
bool has_hashable_test(ScalarRef subquery);

}  // namespace optimizer
