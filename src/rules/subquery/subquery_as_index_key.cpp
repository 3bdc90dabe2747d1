//   Filter[k = (SELECT ... x ...)](Scan)  =>  IndexApply(Project[v := (SELECT ... x ...)](one row), Scan[k = v])
// The subquery must read outer columns only, so that it has one value for the whole scan, and must not be volatile. It
// then runs before the scan starts, as any index key does.
#include "join_order/lookup.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct SubqueryAsIndexKey final : Rule {
  Pattern pattern() const override { return match<Filter>(match<Scan>()); }

  bool check(Rel rel, RuleContext&) const override {
    return !rel->outer.empty() && !rel->input()->has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    if (const Rel searched = search_by_subqueries(context.build, rel->input(), rel->as<Filter>().predicate))
      out.add(searched);
  }
};

const Register<SubqueryAsIndexKey> subquery_as_index_key_rule(
    {"SubqueryAsIndexKey", "subquery", RuleKind::exploration,
     "Searches an index for the value of a subquery that reads only an outer row.", Need::essential});

}  // namespace
}  // namespace optimizer
