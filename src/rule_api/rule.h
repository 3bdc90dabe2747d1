// One Rule interface serves both planners.
//
// The heuristic planner replaces the match with the result; the cost-based one adds the result to the match's group.
// A rule cannot tell which is running. Its pattern binds to every alternative in the memo, and each leaf of the pattern
// is that input's normal form. Rules hold no state. A result returns the same rows under the same column ids, and may
// offer further columns.
#pragma once

#include <bitset>

#include "base/settings.h"
#include "ir/builder.h"
#include "physical/subplanner.h"
#include "rule_api/pattern.h"

namespace optimizer {

class Estimator;
class JoinOrders;
class Partitions;
namespace views {
class Matcher;
}

// A set of rules, by their indexes in the registry.
using RuleMask = std::bitset<192>;

// Brings a tree into the normal form that the memo expects.
class Normalizer {
 public:
  virtual Rel normalize(Rel rel) = 0;

 protected:
  ~Normalizer() = default;
};

// The services and settings that a rule may use.
struct RuleContext {
  Builder& build;
  Estimator& estimator;
  const Settings& settings;
  Normalizer& normalizer;
  Subplanner& subplanner;
  JoinOrders* join_orders = nullptr;
  views::Matcher* views = nullptr;  // Null if no materialized view may be used.
  Partitions* partitions = nullptr;

  // The search sets these for each firing.
  bool tries_unpromising = false;      // The rule is to make every sound result, even one that it expects to lose.
  const Required* required = nullptr;  // After Phase::local: what is asked of the match's group.
  const PhysicalPlan* best_plan =
      nullptr;  // In Phase::post_pass: the statement's best plan so far. Under an outline, there may be none.

  const CostParameters::Promise& promise() const { return settings.costs.promise; }
  // Whether to make a correct result, given whether it is promising. For rules that decide this for each of several
  // results, and so cannot use Rule::is_promising.
  bool is_wanted(bool is_promising) const { return is_promising || tries_unpromising; }
};

// The rules that must not fire on a result, because they would undo it or repeat it without end. The memo records this
// on each new expression. When another rule matches that expression, the root of its result inherits the set.
struct Suppression {
  RuleMask at_root;     // For the result's top operator, under any projections and filters.
  RuleMask everywhere;  // For each of its operators that is new to the memo.
};

// Collects what one firing of a rule produces.
class Results {
 public:
  struct Result {
    Rel rel;
    bool is_normal;  // False if the heuristic program must run over it before it enters the memo.
    Suppression suppression;
  };

  void add(Rel rel, const Suppression& suppression = {}) { trees.push_back({rel, /*is_normal=*/true, suppression}); }
  // Adds a tree that the heuristic program must normalize before it enters the memo, for example to push its filters
  // down.
  void add_unnormalized(Rel rel, const Suppression& suppression = {}) {
    trees.push_back({rel, /*is_normal=*/false, suppression});
  }
  // Adds a physical operator, for an implementation rule. The operator replaces all the logical operators that the
  // pattern names, and its inputs are the pattern's leaves.
  void implement(const PhysicalOperator* op) { operators.push_back(op); }

  Vec<Result> trees;
  Vec<const PhysicalOperator*> operators;
};

class Rule {
 public:
  virtual ~Rule() = default;
  virtual Pattern pattern() const = 0;
  // Whether the rule applies: its result would be correct, and would differ from the match.
  virtual bool check(Rel, RuleContext&) const { return true; }
  // For explorations: whether the result is likely enough to win to be worth planning. Correctness never depends on
  // this, and tests and `optimizer.force_rules` skip it.
  virtual bool is_promising(Rel, RuleContext&) const { return true; }
  virtual void transform(Rel match, RuleContext& context, Results& out) const = 0;

  // For converter rules: whether this parent needs its input converted. The root always does.
  virtual bool is_needed_by(Rel /*parent*/, std::size_t /*input*/) const { return true; }
};

enum class RuleKind : std::uint8_t {
  rewrite,               // Always improves the plan. For the heuristic planner.
  converter,             // A rewrite that fires only where a parent needs it.
  common_subexpression,  // A rewrite that fires only on a subplan that is used more than once.
  exploration,           // May make the plan worse. For the memo, where cost decides.
  implementation,        // Makes a physical operator.
  retired,               // Never fires. Its name stays valid in settings and overrides.
};

// Whether a rule may be turned off.
enum class Need : std::uint8_t {
  optional,
  essential,  // Users may disable it. Chaos testing never does, because the plans would run for too long.
  required,   // No valid plan exists without it.
};

// When the search fires an exploration. For each group, the phases follow each other in this order.
enum class Phase : std::uint8_t {
  local,            // Once for each expression, before that is costed.
  per_requirement,  // Once for each expression and each requirement on its group.
  whole_statement,  // On the root of a statement or subquery that has a first plan. The rule may walk the whole tree.
  post_pass,        // On the same root, once its best plan is known. The rule may walk that physical plan.
};

struct RuleInfo {
  const char* name;
  const char* rule_class;
  RuleKind kind;
  const char* description;
  Need need = Need::optional;
  int priority = 0;  // In the memo, higher goes first.
  Phase phase = Phase::local;
  const char* successor = nullptr;  // For a retired rule: the rule that is disabled in its place.
};

}  // namespace optimizer
