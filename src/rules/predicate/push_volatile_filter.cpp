//   Filter[p(T)](Join(T, R))  =>  Join(Filter[p](T), R)    where p is volatile
// SQL does not say whether a condition on one table runs for each of its rows or for each joined row, and the stock
// planner tests it at the table's scan. T must be a table that no outer join fills with nulls, and p must hold no
// subquery. The original stays an alternative, as no index can look up the rows of a volatile scan.
#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct PushVolatileFilter final : Rule {
  Pattern pattern() const override { return match<Filter>(any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    return rel->op->features.has(Features::is_volatile) && is_flattenable(rel->input()) &&
           !rel->input()->has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    FlatJoin flat = flatten_joins(build, rel->input());
    ScalarRef rest = rel->as<Filter>().predicate;
    for (std::size_t i = 0; i < flat.inputs.size(); ++i) {
      const Rel table = flat.inputs[i];
      if (flat.members[i].kind != JoinKind::inner || !table->is<Scan>() || table->outer.intersects(rel->columns))
        continue;
      const Split split = split_conjuncts(rest, [&](ScalarRef conjunct) {
        const ColumnSet read = conjunct->columns & rel->columns;
        return !read.empty() && read.is_subset_of(table->columns) && !conjunct->has(Features::has_subquery);
      });
      flat.inputs[i] = build.filter(split.chosen, table);
      rest = build.all_of(split.rest);
    }
    if (rest != rel->as<Filter>().predicate) out.add_unnormalized(build.filter(rest, unflatten(build, flat)));
  }
};

const Register<PushVolatileFilter> push_volatile_filter_rule(
    {"PushVolatileFilter", "predicate", RuleKind::exploration,
     "Tests a volatile condition on one table before that table is joined."});

}  // namespace
}  // namespace optimizer
