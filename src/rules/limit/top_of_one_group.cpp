//   Filter[row_number <= n](Window[order](R))  =>  Filter[row_number <= n](Window[order](Limit[n, order](R)))
// And likewise for DISTINCT, and the other forms in top_rows.h. R must be one group, as it is once JoinToIndexLoop has
// bound the keys.
#include "ir/properties.h"
#include "rule_api/registry.h"
#include "rules/limit/top_rows.h"

namespace optimizer {
namespace {

// Whether the operator is a DISTINCT, for which any one row of a group will do.
bool is_distinct(Rel rel) {
  const auto* aggregate = rel->try_as<Aggregate>();
  return aggregate != nullptr && aggregate->is_plain() && aggregate->calls.empty() && aggregate->carried.empty() &&
         !rel->has(Features::has_effects);
}

struct TopOfOneGroup final : Rule {
  Pattern pattern() const override { return top_rows_of(any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto top = is_distinct(rel) ? TopRows{rel->input(), rel->columns, {{}, build.bigint(1), nullptr}}
                                      : as_top_rows(build, rel);
    if (!top || top->source->is<Limit>() || !top->keys.is_subset_of(top->source->properties().constant)) return;
    out.add(top->over(build, rel, build.node(top->limit, {top->source})));
  }
};

const Register<TopOfOneGroup> top_of_one_group_rule(
    {"TopOfOneGroup", "limit", RuleKind::exploration,
     "Reads only the first rows when top ranks, DISTINCT ON, MIN or MAX are wanted of a single group."});

}  // namespace
}  // namespace optimizer
