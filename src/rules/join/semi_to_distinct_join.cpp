//   SemiJoin[x = k](L, R)  =>  InnerJoin[x = k](L, Distinct[k](R))
// Every part of the condition that reads R must be such an equality, and k may be an expression. Why: a few keys can
// then look up L by an index, and many repeated keys make a smaller hash table.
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
    const Rel right = rel->right();
    const auto [keys, on] = distinct_join_keys(build, right, rel->as<Join>().on);
    if (keys == nullptr) return;
    const double distinct = context.estimator.rows(keys);
    const bool shrinks = distinct * context.promise().rows_per_distinct_key <= context.estimator.rows(right);
    const bool drives_index = (distinct < context.estimator.rows(rel->left()) ||
                               may_repay_lookups(context.estimator, rel->left(), distinct)) &&
                              !is_flattenable(rel->left()) && make_lookup(build, rel->left(), on).rel != nullptr;
    if (context.is_wanted(shrinks || drives_index)) out.add(build.join(JoinKind::inner, on, rel->left(), keys));
  }
};

const Register<SemiToDistinctJoin> semi_to_distinct_join_rule(
    {"SemiToDistinctJoin", "join", RuleKind::exploration,
     "Runs a semi join as an inner join with the distinct keys of its right side."});

}  // namespace
}  // namespace optimizer
