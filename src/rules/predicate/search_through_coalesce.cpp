//   Scan[coalesce(x, d) > v]  =>  Scan[(x > v OR (x IS NULL AND d > v)) AND coalesce(x, d) > v]
// Likewise for CASE, NULLIF, GREATEST and LEAST, under any test. The expression returns one of its branches, so the
// test holds for that branch. Indexes must be able to serve every arm of the OR. A branch is now evaluated whichever is
// chosen, so whatever may fail is left out of the OR, and the test itself stays. This is an exploration, as the OR is
// only more work where no index is used.
#include "algebra/hidden_conditions.h"
#include "ir/push_down.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct SearchThroughCoalesce final : Rule {
  Pattern pattern() const override { return match<Scan>(); }
  bool check(Rel rel, RuleContext&) const override { return !rel->has(Features::is_volatile); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Scan& scan = rel->as<Scan>();
    const ScalarRef filter = with_cases(build, scan, scan.filter);
    static const RuleMask this_rule = rules_named({"SearchThroughCoalesce"});
    if (filter != scan.filter) out.add(with_filter_replaced(build, scan, filter), {.at_root = this_rule});
  }
};

const Register<SearchThroughCoalesce> search_through_coalesce_rule(
    {"SearchThroughCoalesce", "predicate", RuleKind::exploration,
     "Lets indexes on columns serve a test of their COALESCE, CASE, NULLIF, GREATEST or LEAST."});

}  // namespace
}  // namespace optimizer
