//   ... Aggregate[f](Filter[p](T)) ... Aggregate[g](Filter[q](T)) ...
//     =>  With(the two in one pass, ... read ... read ...)
// The aggregates may be scalar subqueries, inputs of a join or arms of a union. one_pass.h holds the conditions.
#include "ir/same_tree.h"
#include "rule_api/registry.h"
#include "rules/cte/one_pass.h"
#include "rules/cte/sharing.h"

namespace optimizer {
namespace {

// The replacement for one member: a read of the merged aggregate, without the groups in which the member has no rows.
Rel reader(Builder& build, const SharedRows& shared, const OnePass::Member& member) {
  if (member.rows_in_group == nullptr) return shared.read(member.columns);
  Vec<Item> columns = member.columns;
  const ColumnId rows = columns.emplace_back(build.new_item(member.rows_in_group, "rows")).column;
  return build.filter(build.compare(Comparison::greater, rows, build.bigint(0)), shared.read(columns));
}

struct MergeAggregates final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Vec<OnePass> passes = group_for_one_pass(build, find_aggregates(rel));
    // Aggregates that are exact repeats of each other are left to ShareRepeatedSubplans.
    std::erase_if(passes, [&](const OnePass& pass) {
      return std::ranges::all_of(pass.members, [&](const OnePass::Member& member) {
        return same_tree(build, pass.members[0].original, member.original).has_value();
      });
    });
    if (passes.empty()) return;
    Vec<SharedRows> shared;
    HashMap<Rel, Rel> readers;
    for (const OnePass& pass : passes) {
      shared.emplace_back(context, pass.merged, "one_pass");
      for (const OnePass::Member& member : pass.members)
        readers[member.original] = reader(build, shared.back(), member);
    }
    out.add_unnormalized(with_shared_rows(build, rel, shared, readers));
  }
};

const Register<MergeAggregates> merge_aggregates_rule(
    {"MergeAggregates", "cte", RuleKind::exploration,
     "Answers aggregates over the same tables with different filters in one pass, anywhere in a statement.",
     Need::optional, 0, Phase::whole_statement});

}  // namespace
}  // namespace optimizer
