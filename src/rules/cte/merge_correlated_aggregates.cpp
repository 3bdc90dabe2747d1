//   L, LATERAL (SELECT f FROM T WHERE k = x AND p), LATERAL (SELECT g FROM T WHERE k = x AND q)
//     =>  L, LATERAL (SELECT f FILTER (WHERE p), g FILTER (WHERE q) FROM T WHERE k = x AND (p OR q))
// Each subquery returns exactly one row, so a single subquery can replace them all. one_pass.h holds the other
// conditions.
#include "join_graph/flatten.h"
#include "rule_api/registry.h"
#include "rules/cte/one_pass.h"

namespace optimizer {
namespace {

struct MergeCorrelatedAggregates final : Rule {
  Pattern pattern() const override { return multi_join(); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Vec<Rel> subqueries;
    for (std::size_t i = 0; i < rel->inputs.size(); ++i) {
      const Rel input = rel->inputs[i];
      if (rel->as<MultiJoin>().members[i].kind == JoinKind::inner && input->is<Aggregate>() &&
          input->as<Aggregate>().keys.empty() && !input->outer.empty())
        subqueries.push_back(input);
    }
    const Vec<OnePass> passes = group_for_one_pass(build, subqueries);
    if (passes.empty()) return;

    FlatJoin flat = flatten_joins(build, rel);
    for (const OnePass& pass : passes) {
      Vec<Item> columns;
      for (const OnePass::Member& member : pass.members) append(columns, member.columns);
      // The merged aggregate takes the first member's place in the join. An outer column that only a later member reads
      // may come from an input that is not yet joined at that place.
      if (pass.merged->outer != pass.members[0].original->outer) return;
      for (const OnePass::Member& member : pass.members) {
        const bool is_first = &member == &pass.members[0];
        flat.inputs[index_of(flat.inputs, member.original)] =
            is_first ? build.project(columns, pass.merged) : build.one_row();
      }
    }
    out.add_unnormalized(unflatten(build, flat));
  }
};

const Register<MergeCorrelatedAggregates> merge_correlated_aggregates_rule(
    {"MergeCorrelatedAggregates", "cte", RuleKind::exploration,
     "Answers correlated aggregate subqueries over the same rows with one subquery."});

}  // namespace
}  // namespace optimizer
