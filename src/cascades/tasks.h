// The tasks of the search.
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
  bool is_bound_forced = false;  // The bound already allows for the penalty on expressions that are not forced.
};

// Finds the group's best plan under a bound, or records that there is none.
class OptimizeGroup final : public Task {
 public:
  OptimizeGroup(Group* group, Winner& winner, double upper_bound) : goal_{group, winner, upper_bound} {}
  void run(Search& search) override;

 private:
  // Each of these returns the next task of its stage, or null when that stage is over.
  Task* next_rules(Search& search);
  Task* next_costing();
  Task* next_improvement(Search& search);
  Task* next_statement_rule(Search& search, Phase phase, Expression* expression, bool is_affordable);

  bool reuse_serial_plan();

  Goal goal_;
  std::size_t next_logical_ = 0;
  std::size_t next_physical_ = 0;
  std::size_t next_per_requirement_ = 0;  // The next per-requirement rule for expression `next_logical_ - 1`.
  bool enforced_ = false;                 // The enforcers have been costed.
  bool is_past_whole_statement_ = false;
  std::optional<std::size_t> first_plan_at_;  // The task count when only optional work was left.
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

// Schedules the rules that have not yet fired on an expression, by priority. Before each rule, it explores the input
// groups that the rule's pattern looks into.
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
  // `winner` is the one that the search is working on. Rules of every phase but Phase::local need it.
  ApplyRule(Expression* expression, const RuleEntry* entry, const Winner* winner = nullptr)
      : expression_(expression), entry_(entry), winner_(winner) {}
  void run(Search& search) override;

 private:
  void add_implementations(Search& search, Rel match, Span<const PhysicalOperator*> operators) const;

  Expression* expression_;
  const RuleEntry* entry_;
  const Winner* winner_;
};

// Adds a rule's result to a group, after running the heuristic program over it if it is not in normal form.
class AddResult final : public Task {
 public:
  AddResult(const Results::Result& result, Group* group, bool is_forced = false, const RuleMask& derived_by = {})
      : result_(result), group_(group), is_forced_(is_forced), derived_by_(derived_by) {}
  void run(Search& search) override;

 private:
  Results::Result result_;
  Group* group_;
  bool is_forced_;
  RuleMask derived_by_;
};

// Gives a group its estimates and its interesting order, before anything in it or over it is costed.
class DeriveStats final : public Task {
 public:
  explicit DeriveStats(Group* group) : group_(group) {}
  void run(Search& search) override;

 private:
  Group* group_;
};

// Costs each way of running one physical expression, or each enforcer, and records a plan that beats the goal's bound.
// It suspends while an input is optimised.
class EnforceAndCost final : public Task {
 public:
  // Without an expression, it costs the enforcers.
  explicit EnforceAndCost(Goal& goal, const PhysicalExpression* expression = nullptr)
      : goal_(goal), expression_(expression) {}
  void run(Search& search) override;

 private:
  enum class Progress : std::uint8_t { done, suspended };

  bool derive_inputs(Search& search);
  void list_steps(Search& search);
  Progress cost_step(Search& search, Step& step);
  std::size_t input_count() const { return expression_ == nullptr ? 1 : expression_->inputs.size(); }
  Group* input_group(std::size_t index) const;
  double own_cost(const Search& search, const Step& step) const;
  void record(Search& search, Step& step, double cost);

  Goal& goal_;
  const PhysicalExpression* expression_;
  bool listed_ = false;
  Vec<Step> steps_;
  std::size_t current_ = 0;
  std::size_t inputs_searched_ = 0;  // The current step's inputs before this index have been optimised.
};

}  // namespace optimizer::cascades
