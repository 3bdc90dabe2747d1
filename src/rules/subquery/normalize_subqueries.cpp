// A subquery that did not become a join is a tree of its own, inside a scalar, where no other rule looks.
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct NormalizeSubqueries final : Rule {
  Pattern pattern() const override { return any_operator(); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    out.add(map_subqueries(context.build, rel, [&](Rel output) { return context.normalizer.normalize(output); }));
  }
};

const Register<NormalizeSubqueries> normalize_subqueries_rule(
    {"NormalizeSubqueries", "subquery", RuleKind::rewrite,
     "Runs the heuristic program on each subquery that stays inside an expression.", Need::essential});

}  // namespace
}  // namespace optimizer
