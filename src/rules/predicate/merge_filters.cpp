//   Filter[p](Filter[q](R))  =>  Filter[q AND p](R)
// Not if q is volatile: tested after a cheaper p, it would run fewer times.
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct MergeFilters final : Rule {
  Pattern pattern() const override { return match<Filter>(match<Filter>(any_input())); }
  bool check(Rel rel, RuleContext&) const override { return !rel->input()->op->features.has(Features::is_volatile); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel lower = rel->input();
    out.add(build.filter({lower->as<Filter>().predicate, rel->as<Filter>().predicate}, lower->input()));
  }
};

const Register<MergeFilters> merge_filters_rule({"MergeFilters", "predicate", RuleKind::rewrite,
                                                 "Makes one filter of two.", Need::essential});

}  // namespace
}  // namespace optimizer
