//   SemiJoin[x = k](L, R)  =>  InnerJoin[x = k](L, Distinct[k](R))
// Every part of the condition that reads R must be such an equality. Why: a few keys can then look up L by an index,
// and many repeated keys make a smaller hash table.
#include "ir/predicate.h"
#include "join_graph/flatten.h"
#include "join_order/lookup.h"
#include "rule_api/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

struct SemiToDistinctJoin final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return rel->as<Join>().kind == JoinKind::semi && !rel->op->features.has(Features::is_volatile);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const ScalarRef on = rel->as<Join>().on;
    const Rel right = rel->right();
    ColumnSet keys;
    for (const ScalarRef conjunct : conjuncts(on)) {
      if (!conjunct->columns.intersects(right->columns)) continue;
      const ColumnSet equated = equated_columns(conjunct, right->columns);
      if (equated.empty()) return;
      keys |= equated;
    }
    if (keys.empty()) return;
    const double distinct = context.estimator.groups(right, keys);
    const bool drives_index = distinct < context.estimator.rows(rel->left()) && !is_flattenable(rel->left()) &&
                              make_lookup(build, rel->left(), on).rel != nullptr;
    if (!drives_index && 2 * distinct > context.estimator.rows(right)) return;
    out.add(build.join(JoinKind::inner, on, rel->left(), build.distinct(keys.list(), right)));
  }
};

const Register<SemiToDistinctJoin> semi_to_distinct_join_rule(
    {"SemiToDistinctJoin", "join", RuleKind::exploration,
     "Runs a semi join as an inner join with the distinct keys of its right side."});

}  // namespace
}  // namespace optimizer
