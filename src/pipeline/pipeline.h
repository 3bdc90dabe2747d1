// One statement's way from a logical tree to a physical plan. Start reading here.
//
//   tree --normalize: the heuristic program--> normal form --optimize: the memo--> plan
//
// pg/ translates the Query before, and emits the PlannedStmt after.
#pragma once

#include "base/hash_map.h"
#include "cascades/search.h"
#include "hep/program.h"
#include "hints/hint.h"
#include "join_order/join_orders.h"

namespace optimizer {

// What the core needs from its host.
struct Host {
  Builder& build;
  Statistics& statistics;
  AccessPaths& access_paths;
  cascades::Clock& clock;
  views::Matcher* views = nullptr;
  RowCountSource* row_counts = nullptr;
  Partitions* partitions = nullptr;
};

// The user's choices of rules for this run, and the tracer that observes it.
struct Steering {
  RuleMask disabled;
  const hep::Program* program = nullptr;  // Replaces the built-in program, unless null.
  Tracer* tracer = nullptr;
  RuleMask forced{};  // Rules whose results win, whatever they cost.
  // The seed for chaos testing. Unless it is zero, costs are perturbed, some optional rules are dropped, and the others
  // fire even where they are not promising.
  std::uint32_t chaos_seed = 0;
  Span<hints::Hint*> hints{};  // Planning notes in each what has become of it.
};

// Owns the estimator, the cost model and both planners for one statement.
class Pipeline final : Normalizer, Subplanner {
 public:
  Pipeline(const Host& host, const Settings& settings, const Steering& steering);

  // Runs the heuristic program over the tree. Throws Unsupported if the rules do not reach a fixed point.
  Rel normalize(Rel rel) override;

  // Returns the cheapest plan. Throws Unsupported if there is none, or if it has had to withdraw a hint. The statement
  // is then to be planned again.
  const PhysicalPlan& optimize(Rel normal_form, const Required& required);

  SubqueryPlans& subqueries() { return subqueries_; }
  Estimator& estimator() { return estimator_; }
  cascades::Search& search() { return search_; }

 private:
  const PhysicalPlan* best_plan(Rel rel, const Required& required) override { return search_.best_plan(rel, required); }
  bool is_short_of_time() const override { return search_.scheduler.is_short_of_time(); }
  Rel run_program(Rel output);
  const PhysicalPlan* search_statement(Rel normal_form, const Required& required);

  const hep::Program& program_;
  Estimator estimator_;
  SubqueryPlans subqueries_;
  CostModel cost_model_;
  JoinOrders join_orders_;
  RuleContext context_;
  cascades::Search search_;
  HashMap<Rel, Rel> normal_forms_;
};

}  // namespace optimizer
