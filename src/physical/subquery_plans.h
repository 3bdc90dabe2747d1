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

  // Like `plan`, by one of the subplans of an outline's node. Null if none of them is a plan for the subquery.
  const SubqueryPlan* outlined_plan(ScalarRef subquery, double calls, const hints::Outline& node);

  // The subquery's plan that the step was priced with or, if the step did not price it, its plan for a single call.
  const SubqueryPlan& plan_in(const Step& step, ScalarRef subquery);

  void forget_plans() { plans_.clear(); }

  // Whether a worker can evaluate the expressions of a logical operator that the step implements.
  bool is_parallel_safe(const Operator& op, const Step& step);

 private:
  // Both return null if there is no plan. `outline` is an InitPlan, a SubPlan or null.
  const SubqueryPlan* find_plan(ScalarRef subquery, double calls, const hints::Outline* outline);
  const SubqueryPlan* make_plan(ScalarRef subquery, float loops, const hints::Outline* outline);

  Subplanner& subplanner_;
  Estimator& estimator_;
  const Settings& settings_;
  HashMap<std::tuple<ScalarRef, float, const hints::Outline*>, const SubqueryPlan*> plans_;
};

// Whether the test of an ANY is a list of hashable equalities, each with the subquery's side on the right.
bool has_hashable_test(ScalarRef subquery);

}  // namespace optimizer
