//   Join[x >= s AND x < s + step](S, R)  =>  Join[s = b](S, Project[b := x rounded down to the series](R))
// where S generates s by `generate_series(first, last, step)`. All steps must be of one length, which rules out months,
// and days of a timestamptz. Ranges that are shorter than a step keep their inequalities beside the equality, and
// longer ones overlap. b is null outside the series, so rounding cannot overflow. Why: the join can then be hashed, run
// in batches or in parallel, and have R aggregated below it.
#include "rule_api/registry.h"
#include "rules/join/series.h"

namespace optimizer {
namespace {

// The join with an equality on the bucket of a point, or null. `side` is the input that generates the series.
Rel join_on_bucket(Builder& build, Rel rel, std::size_t side, const SeriesComparison& from,
                   const SeriesComparison& to) {
  if (!from.is_series_lesser || to.is_series_lesser || from.series.column != to.series.column ||
      from.point() != to.point() || !rel->inputs[side]->columns.contains(from.series.column))
    return nullptr;
  const auto bucket = build.catalog().ranges().bucket(build, from.series, from.test, to.test);
  if (!bucket) return nullptr;
  const Item key = build.new_item(bucket->key, "bucket");
  Vec<ScalarRef> on{build.equate(from.series.column, key.column)};
  if (on[0] == nullptr) return nullptr;
  for (const ScalarRef conjunct : conjuncts(rel->as<Join>().on)) {
    const auto replaces = [&](const Inequality& test) { return test.source == conjunct && test.is_exact; };
    if (!bucket->is_exact || !(replaces(from.test) || replaces(to.test))) on.push_back(conjunct);
  }
  Vec<Rel> inputs = to_vec(rel->inputs);
  inputs[1 - side] = build.project({key}, inputs[1 - side]);
  return build.node(Join{rel->as<Join>().kind, build.all_of(on)}, inputs);
}

struct SeriesJoinToEquality final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }

  // The server rejects a full join without an equality.
  bool check(Rel rel, RuleContext&) const override { return rel->as<Join>().kind != JoinKind::full; }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    // The original join is the one to bound, to reorder, and to turn into a look-up.
    static const RuleMask settled =
        rules_named({"SeriesJoinToEquality", "BoundBySeries", "AssociateJoin", "ExchangeJoins", "JoinToIndexLoop"});
    for (const std::size_t side : {0, 1}) {
      const Vec<SeriesComparison> found = series_comparisons(context.build, rel, side);
      for (const SeriesComparison& from : found) {
        for (const SeriesComparison& to : found) {
          if (const Rel join = join_on_bucket(context.build, rel, side, from, to))
            return out.add(join, {.at_root = settled});
        }
      }
    }
  }
};

const Register<SeriesJoinToEquality> series_join_to_equality_rule(
    {"SeriesJoinToEquality", "join", RuleKind::exploration,
     "Joins points to the even ranges of a generate_series by an equality on each point's bucket."});

}  // namespace
}  // namespace optimizer
