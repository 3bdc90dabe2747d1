// One Rule interface serves both planners.
//
// The heuristic planner replaces the match with the result; the cost-based one adds the result to the match's group.
// A rule cannot tell which is running: below its pattern, an input is some tree that computes that input. Rules hold
// no state. A result returns the same rows under the same column ids, and may offer further columns.
#pragma once

#include "base/settings.h"
#include "ir/builder.h"
#include "physical/cost_model.h"
#include "rule_api/pattern.h"

namespace optimizer {

class Estimator;
namespace views {
class Matcher;
}

// Brings a tree into the normal form that the memo expects.
class Normalizer {
 public:
  virtual Rel normalize(Rel rel) = 0;

 protected:
  ~Normalizer() = default;
};

struct RuleContext {
  Builder& build;
  Estimator& estimator;
  const Settings& settings;
  Normalizer& normalizer;
  Subplanner& subplanner;
  views::Matcher* views = nullptr;  // Null if no materialized view may be used.
};

class Results {
 public:
  struct Result {
    Rel rel;
    bool is_normal;
  };

  void add(Rel rel) { trees.push_back({rel, true}); }
  // For the memo: a tree that the heuristic program should finish first, by pushing its filters down, say.
  void add_unnormalized(Rel rel) { trees.push_back({rel, false}); }
  // For implementation rules: the match's operator can run this way.
  void implement(Algorithm algorithm) { algorithms.push_back(algorithm); }

  Vec<Result> trees;
  Vec<Algorithm> algorithms;
};

class Rule {
 public:
  virtual ~Rule() = default;
  virtual Pattern pattern() const = 0;
  virtual bool check(Rel, RuleContext&) const { return true; }
  virtual void transform(Rel match, RuleContext& context, Results& out) const = 0;

  // For converter rules: whether this parent needs its input converted. The root always does.
  virtual bool is_needed_by(Rel /*parent*/, std::size_t /*input*/) const { return true; }
};

enum class RuleKind : std::uint8_t {
  rewrite,               // Always pays. For the heuristic planner.
  converter,             // A rewrite that fires only where a parent needs it.
  common_subexpression,  // A rewrite that fires only on a subplan that is used more than once.
  exploration,           // Can lose. For the memo, where cost decides.
  implementation,
};

enum class Need : std::uint8_t {
  optional,
  essential,  // It may be disabled, but chaos leaves it on, or plans would not finish.
  required,   // No valid plan exists without it.
};

struct RuleInfo {
  const char* name;
  const char* rule_class;
  RuleKind kind;
  const char* description;
  Need need = Need::optional;
  int promise = 0;  // In the memo, higher goes first.
};

}  // namespace optimizer
