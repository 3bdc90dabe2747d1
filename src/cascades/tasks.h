// The steps of the search.
#pragma once

#include <limits>

#include "cascades/search.h"

namespace optimizer::cascades {

constexpr double no_bound = std::numeric_limits<double>::infinity();

// A requirement on a group, and the cost that a plan must beat to be of any use. Each plan found lowers that bound.
struct Goal {
  Group* group;
  Winner& winner;
  double upper_bound;
};

// Finds the group's best plan under a bound, or records that there is none.
class OptimizeGroup final : public Task {
 public:
  OptimizeGroup(Group* group, Winner& winner, double upper_bound) : goal_{group, winner, upper_bound} {}
  void run(Search& search) override;

 private:
  bool reuse_serial_plan();
  void finish();

  Goal goal_;
  std::size_t next_logical_ = 0;
  std::size_t next_physical_ = 0;
  bool enforced_ = false;
  std::optional<std::size_t> first_plan_at_;  // The count of tasks when all that was not optional had been tried.
};

// Fires the exploration rules of all the group's expressions, so that a pattern can be bound against them.
class ExploreGroup final : public Task {
 public:
  explicit ExploreGroup(Group* group) : group_(group) {}
  void run(Search& search) override;

 private:
  Group* group_;
  bool started_ = false;
};

// Schedules the rules that an expression has not had yet, by promise, each after the inputs that it looks into.
class OptimizeExpression final : public Task {
 public:
  OptimizeExpression(Expression* expression, bool explore_only)
      : expression_(expression), explore_only_(explore_only) {}
  void run(Search& search) override;

 private:
  Expression* expression_;
  bool explore_only_;
};

// Runs one rule on every binding of one expression, and adds the results to its group.
class ApplyRule final : public Task {
 public:
  ApplyRule(Expression* expression, const RuleEntry* entry) : expression_(expression), entry_(entry) {}
  void run(Search& search) override;

 private:
  Expression* expression_;
  const RuleEntry* entry_;
};

// Runs the heuristic program over a rule's draft, and adds the outcome to the group.
class RewriteTree final : public Task {
 public:
  RewriteTree(Rel tree, Group* group) : tree_(tree), group_(group) {}
  void run(Search& search) override;

 private:
  Rel tree_;
  Group* group_;
};

// Gives a group its statistics, before anything in it is costed.
class DeriveStats final : public Task {
 public:
  explicit DeriveStats(Group* group) : group_(group) {}
  void run(Search& search) override;

 private:
  Group* group_;
};

// Costs each way of running one physical expression, or each enforcer. It suspends while an input is optimised.
class EnforceAndCost final : public Task {
 public:
  EnforceAndCost(Goal& goal, PhysicalExpression expression) : goal_(goal), expression_(expression) {}
  explicit EnforceAndCost(Goal& goal) : goal_(goal), expression_{nullptr, Algorithm::direct} {}
  void run(Search& search) override;

 private:
  enum class Progress : std::uint8_t { done, suspended };

  void list_steps(Search& search);
  Progress cost_step(Search& search, Step& step);
  Group* input_group(std::size_t index) const;
  double own_cost(const Search& search, const Step& step) const;
  void record(Search& search, Step& step, double cost);

  Goal& goal_;
  PhysicalExpression expression_;
  bool listed_ = false;
  Vec<Step> steps_;
  std::size_t current_ = 0;
  std::size_t inputs_searched_ = 0;  // Of the current step.
};

}  // namespace optimizer::cascades
