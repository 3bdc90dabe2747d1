// Seeded join queries, and a search over them with the real rules and the real cost model.
#pragma once

#include "fixture.h"
#include "join_graph/flatten.h"
#include "pipeline/pipeline.h"

namespace optimizer {

struct GraphShape {
  int inputs = 4;
  bool inner_only = false;   // Otherwise some inputs are the right sides of left, semi and anti joins.
  bool shares_keys = false;  // Whether several inputs may refer to one key, which implies further equalities.
};

// A connected join of scans, over tables of ten to a million rows. Attribute zero of each is its primary key.
FlatJoin random_join(Fixture& fixture, unsigned seed, GraphShape shape);

Rel as_multi_join(Builder& build, const FlatJoin& join);

// The parts of a Pipeline, wired so that a test chooses the search's options and can look into the memo.
class RealSearch final : public Subplanner, public Normalizer {
 public:
  explicit RealSearch(Fixture& fixture, const cascades::Options& options = {});

  Rel normalize(Rel rel) override { return pipeline_.normalize(rel); }
  const PhysicalPlan* best_plan(Rel rel, const Required& required) override { return search_.best_plan(rel, required); }
  bool is_short_of_time() const override { return search_.scheduler.is_short_of_time(); }

  CostModel& model() { return cost_model_; }

  // The pairs of a group and a requirement that have been searched.
  std::size_t goals() const;

 private:
  Pipeline pipeline_;
  SubqueryPlans subqueries_;
  CostModel cost_model_;
  JoinOrders join_orders_;
  RuleContext context_;
  cascades::RuleIndex rules_{Registry::global()};
  cascades::Search search_;
};

}  // namespace optimizer
