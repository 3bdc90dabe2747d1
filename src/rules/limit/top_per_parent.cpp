//   Top[n by P.k, order T.x](Join[p](P, T))  =>  Top[the same](IndexApply(P, Limit[n, T.x](Filter[p](T))))
// `Top` is any of the forms in top_rows.h. All the rows of one parent must fall into one group, and the order must read
// T alone. Every predicate on T goes below the Limit; so T may be left-joined only if nothing tests it afterwards.
#include <algorithm>

#include "ir/properties.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "join_order/lookup.h"
#include "rule_api/registry.h"
#include "rules/limit/top_rows.h"

namespace optimizer {
namespace {

// Whether each grouping key that comes from `table` equals a column of the other inputs, so that all the rows of one
// parent fall into one group.
bool are_groups_of_parents(const TopRows& top, Rel table) {
  return std::ranges::all_of((top.keys & table->columns).list(), [&](ColumnId key) {
    return top.source->properties().equivalents(key).intersects(top.source->columns - table->columns);
  });
}

struct TopPerParent final : Rule {
  Pattern pattern() const override { return top_rows_of(any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto top = as_top_rows(build, rel);
    if (!top || top->limit.order.empty() || !is_flattenable(top->source)) return;
    FlatJoin parents = flatten_joins(build, top->source);
    const ColumnSet order = columns_of(top->limit.order);
    const auto found =
        std::ranges::find_if(parents.inputs, [&](Rel input) { return order.is_subset_of(input->columns); });
    if (found == parents.inputs.end() || !(*found)->is<Scan>() || (*found)->outer.intersects(top->source->columns))
      return;
    const Rel table = *found;
    const auto member = parents.members.begin() + (found - parents.inputs.begin());
    const JoinMember join = *member;
    parents.members.erase(member);
    parents.inputs.erase(found);

    if (parents.members[0].kind != JoinKind::inner || !are_groups_of_parents(*top, table)) return;
    for (std::size_t i = 0; i < parents.inputs.size(); ++i) {
      if ((parents.members[i].on->columns | parents.inputs[i]->outer).intersects(table->columns)) return;
    }
    const Split where = split_conjuncts(build.all_of(parents.where),
                                        [&](ScalarRef c) { return c->columns.intersects(table->columns); });
    if (join.kind == JoinKind::left && !where.chosen.empty()) return;
    const Lookup lookup = make_lookup(build, table, build.all_of({join.on, build.all_of(where.chosen)}));
    if (lookup.rel == nullptr || !lookup.residual->is(ScalarKind::true_value)) return;

    parents.where = where.rest;
    const Rel outer = context.normalizer.normalize(unflatten(build, parents));
    out.add(top->over(
        build, rel, build.node(IndexApply{join.kind, lookup.residual}, {outer, build.node(top->limit, {lookup.rel})})));
  }
};

const Register<TopPerParent> top_per_parent_rule({"TopPerParent", "limit", RuleKind::exploration,
                                                  "Looks up the first few child rows of each parent row in an index."});

}  // namespace
}  // namespace optimizer
