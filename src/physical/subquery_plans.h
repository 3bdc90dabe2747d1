// Plans the subqueries that remain inside expressions, which the executor runs as InitPlans and SubPlans.
#pragma once

#include "cost/formulas.h"
#include "physical/subplanner.h"
#include "stats/estimator.h"

namespace optimizer {

struct SubqueryPlan {
  ScalarRef subquery;
  const PhysicalPlan* plan;
  bool hashable;  // It is an IN whose rows fit in a hash table, which cannot spill.
  // The work that is done once for the statement, and the work for each call.
  double once = 0;
  double once_risk = 0;
  double per_call = 0;
  double per_call_risk = 0;

  // The price of `calls` calls in one run of an operator that runs `loops` times.
  Price price(double calls, double loops) const {
    return {{once / loops, once / loops + calls * per_call},
            {once_risk / loops, once_risk / loops + calls * per_call_risk}};
  }
};

class SubqueryPlans {
 public:
  SubqueryPlans(Subplanner& subplanner, Estimator& estimator, const Settings& settings)
      : subplanner_(subplanner), estimator_(estimator), settings_(settings) {}

  // The subquery's best plan for about this many calls. A correlated subquery is planned once for each power of eight.
  const SubqueryPlan& plan(ScalarRef subquery, double calls);

  // The subquery's plan that the step was priced with or, if the step did not price it, its plan for a single call.
  const SubqueryPlan& plan_in(const Step& step, ScalarRef subquery);

  void forget_plans() { plans_.clear(); }

  // Whether a worker can evaluate the expressions of a logical operator that the step implements.
  bool is_parallel_safe(const Operator& op, const Step& step);

 private:
  SubqueryPlan make_plan(ScalarRef subquery, float loops);

  Subplanner& subplanner_;
  Estimator& estimator_;
  const Settings& settings_;
  HashMap<std::pair<ScalarRef, float>, const SubqueryPlan*> plans_;
};

// Whether the test of an ANY is a list of hashable equalities, each with the subquery's side on the right.
bool has_hashable_test(ScalarRef subquery);

}  // namespace optimizer
