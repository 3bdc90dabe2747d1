// A tracer for debugging rules. It checks the IR's invariants after every firing, and names the rule that broke one.
#pragma once

#include "ir/verify.h"
#include "rule_api/registry.h"

namespace optimizer {

class Verifier final : public Tracer {
 public:
  // `next`, if there is one, is told of every firing too.
  Verifier(const Builder& build, Tracer* next) : checker_(build), next_(next) {}

  // These throw InternalError.
  void rewrote(const RuleEntry& rule, Rel before, Rel after) override;
  void explored(const RuleEntry& rule, Rel match, Rel result) override;
  void implemented(const RuleEntry& rule, const Implementation& implementation) override;

  void added(Rel result, Rel tree) override;
  void enter(Activity activity, const RuleEntry* rule) override;
  void leave() override;

 private:
  void check(const RuleEntry& rule, Rel before, Rel after);

  TreeChecker checker_;
  Tracer* next_;
};

}  // namespace optimizer
