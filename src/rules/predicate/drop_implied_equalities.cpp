//   Filter[a = b AND a = c AND b = c](R)  =>  Filter[a = b AND a = c](R)
// Equality is transitive within one family and collation, and the join graph finds the dropped edges again. So this is
// only for joins that will be reordered. Why: n tables that are all compared bring n^2 / 2 conjuncts, each of which
// would otherwise be looked at in each of n joins.
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

constexpr std::size_t least_conjuncts = 20;  // A shorter list is cheap enough to plan as it is.

struct DropImpliedEqualities final : Rule {
  Pattern pattern() const override { return match<Filter>(match<Join>()); }

  bool check(Rel rel, RuleContext& context) const override {
    return context.settings.joins.reorder && conjuncts(rel->as<Filter>().predicate).size() >= least_conjuncts;
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Vec<ColumnSet> classes;
    const Split implied = split_conjuncts(rel->as<Filter>().predicate, [&](ScalarRef conjunct) {
      if (!column_equality(conjunct) || !conjunct->columns.is_subset_of(rel->columns)) return false;
      for (const ColumnSet& equal : classes) {
        if (conjunct->columns.is_subset_of(equal)) return true;
      }
      add_equivalence(classes, conjunct->columns);
      return false;
    });
    out.add(build.filter(implied.rest, rel->input()));
  }
};

const Register<DropImpliedEqualities> drop_implied_equalities_rule(
    {"DropImpliedEqualities", "predicate", RuleKind::rewrite,
     "Drops the equalities of a long list that follow from the others."});

}  // namespace
}  // namespace optimizer
