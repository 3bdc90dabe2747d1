// Records every rule firing of a run, to be printed afterwards.
#pragma once

#include "rule/registry.h"

namespace optimizer {

class Trace final : public Tracer {
 public:
  struct Firing {
    const RuleEntry* rule;
    const char* phase;
    Rel before;
    Rel after;            // Null for an implementation.
    Algorithm algorithm;  // For an implementation.
  };

  void rewrote(const RuleEntry& rule, Rel before, Rel after) override {
    firings_.push_back({&rule, "heuristic", before, after});
  }
  void explored(const RuleEntry& rule, Rel match, Rel result) override {
    firings_.push_back({&rule, "explore", match, result});
  }
  void implemented(const RuleEntry& rule, Rel match, Algorithm algorithm) override {
    firings_.push_back({&rule, "implement", match, nullptr, algorithm});
  }

  Span<Firing> firings() const { return firings_; }

 private:
  Vec<Firing> firings_;
};

// Each line ends with the operator's rows and the cumulative rows below it, the cost that the heuristic planner uses.
String before_text(const Trace::Firing& firing, Estimator& estimator);
String after_text(const Trace::Firing& firing, Estimator& estimator);

}  // namespace optimizer
