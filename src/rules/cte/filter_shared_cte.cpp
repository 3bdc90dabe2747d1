//   With[c](P, ... Filter[p](c) ... Filter[q](c) ...)  =>  With[c](Filter[p OR q](P), the same)
// Every reader must have a filter. Only the infallible conjuncts on the CTE's own columns are used. Not for
// MATERIALIZED, recursive or volatile CTEs, which are computed as they are written.
#include "rule_api/registry.h"
#include "rules/cte/sharing.h"

namespace optimizer {
namespace {

struct FilterSharedCte final : Rule {
  Pattern pattern() const override { return match<With>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    return rel->as<With>().cte->may_inline && !rel->left()->has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const With& with = rel->as<With>();
    const ScalarRef wanted = rows_wanted_of(build, rel);
    if (wanted->is_literal()) return;
    const Rel producer =
        build.narrow(columns_of(with.attributes), build.filter(wanted, with_guarded_outputs(build, rel->left())));
    // Inlining the result would give what inlining the match gives, with a needless filter.
    static const RuleMask cte_rules = rules_named({"FilterSharedCte", "InlineCte"});
    out.add(build.with_inputs(rel, {context.normalizer.normalize(producer), rel->right()}), {.at_root = cte_rules});
  }
};

const Register<FilterSharedCte> filter_shared_cte_rule(
    {"FilterSharedCte", "cte", RuleKind::exploration,
     "Stores only the rows of a CTE that at least one of its readers wants."});

}  // namespace
}  // namespace optimizer
