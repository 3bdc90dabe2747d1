//   Filter[R.k IS NULL](LeftJoin[p](L, R))  =>  Project[R's columns := NULL](AntiJoin[p](L, R))
// R.k must be non-null in every matched row, because R never has it null or because p rejects that.
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct LeftToAntiJoin final : Rule {
  Pattern pattern() const override { return match<Filter>(match<Join>(any_input(), any_input())); }
  bool check(Rel rel, RuleContext&) const override { return rel->input()->as<Join>().kind == JoinKind::left; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel join = rel->input();
    const ScalarRef on = join->as<Join>().on;
    const Split split = split_conjuncts(rel->as<Filter>().predicate, [&](ScalarRef conjunct) {
      if (!conjunct->is(ScalarKind::is_null) || !conjunct->args[0]->is(ScalarKind::column)) return false;
      const ColumnSet& tested = conjunct->columns;
      return tested.is_subset_of(join->right()->columns) &&
             (rejects_nulls(on, tested) || tested.is_subset_of(join->right()->properties().not_null));
    });
    if (split.chosen.empty() || !can_replace_by_nulls(build, join->right()->columns)) return;
    // The old ids now name the nulls, so the right side gets new ones.
    const Copy right = copy_tree(build, join->right());
    Vec<Item> nulls;
    for (const ColumnId column : join->right()->columns) nulls.push_back({column, build.null(&build.type(column))});
    const Rel anti = build.join(JoinKind::anti, substitute(build, on, right.renamed), join->left(), right.rel);
    out.add(build.filter(split.rest, build.project(std::move(nulls), anti)));
  }
};

const Register<LeftToAntiJoin> left_to_anti_join_rule(
    {"LeftToAntiJoin", "join", RuleKind::rewrite,
     "Turns a left join that keeps only its unmatched rows into an anti join."});

}  // namespace
}  // namespace optimizer
