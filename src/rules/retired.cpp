// Rules that a release had and that no longer exist. Their names stay valid in `optimizer.disabled_rules`, in
// `optimizer.rewrite_program` and in stored overrides. Disabling one disables the rule that now does its work.
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct Retired final : Rule {
  Pattern pattern() const override { return match<>(); }
  void transform(Rel, RuleContext&, Results&) const override {}
};

RuleInfo retired(const char* name, const char* rule_class, const char* successor) {
  return {.name = name, .rule_class = rule_class, .kind = RuleKind::retired, .description = "", .successor = successor};
}

const Register<Retired> hint_early_stop_rule(retired("HintEarlyStop", "join", "StreamJoins"));
const Register<Retired> hint_order_rule(retired("HintOrder", "join", "StreamJoins"));
const Register<Retired> mark_repeated_subplan_rule(retired("MarkRepeatedSubplan", "cte", "ShareRepeatedSubplans"));

}  // namespace
}  // namespace optimizer
