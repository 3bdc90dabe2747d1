//   Join[x >= s AND x < s + w](S, R)  =>  Join[the same](S, Filter[x >= first AND x < last + w](R))
// where S generates s by `generate_series(first, last, step)`. Each inequality gives its limit alone, and only needs s
// under casts and with constants added. The limit is widened where a month or a time zone makes a distance vary. The
// join must not return R's unmatched rows, and R must be able to take a further filter. Why: an index or the partitions
// of R can then skip the rows outside the series.
#include "ir/guards.h"
#include "rule_api/registry.h"
#include "rules/join/series.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

bool drops_unmatched(JoinKind kind, std::size_t side) {
  return kind == JoinKind::inner || kind == JoinKind::semi || (side == 1 && kind != JoinKind::full);
}

// The limits that the series of the other input put on the columns of input `side`.
Vec<ScalarRef> limits_from_series(Builder& build, Rel join, std::size_t side) {
  Vec<ScalarRef> limits;
  if (!drops_unmatched(join->as<Join>().kind, side)) return limits;
  for (const SeriesComparison& found : series_comparisons(build, join, 1 - side)) {
    using End = RangeAnalyzer::End;
    const ScalarRef point = found.point();
    const ScalarRef extreme = build.catalog().ranges().extreme(build, found.series, found.test,
                                                               found.is_series_lesser ? End::lowest : End::highest);
    if (extreme == nullptr || !may_add_filter(build, join->inputs[side], point->columns)) continue;
    const Comparison comparison = found.is_series_lesser ? Comparison::greater_or_equal : Comparison::less_or_equal;
    if (const ScalarRef limit = build.compare(comparison, point->column, extreme)) limits.push_back(limit);
  }
  return limits;
}

struct BoundBySeries final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    for (const std::size_t side : {0, 1}) {
      Vec<Rel> inputs = to_vec(rel->inputs);
      Vec<ScalarRef> limits = limits_from_series(build, rel, side);
      // A scan computes a limit such as `now() - '1 day'` for each row, unless it searches by it.
      std::erase_if(limits, [&](ScalarRef limit) {
        const Rel source =
            context.estimator.column(inputs[side], (limit->columns & inputs[side]->columns).first()).source;
        const bool may_search = source != nullptr && source->is<Scan>() && source->as<Scan>().may_search_by(limit);
        return !context.is_wanted(may_search || !limit->has(Features::is_mutable));
      });
      if (limits.empty()) continue;
      inputs[side] = context.normalizer.normalize(build.filter(limits, inputs[side]));
      static const RuleMask this_rule = rules_named({"BoundBySeries"});
      if (inputs[side] != rel->inputs[side]) out.add(build.with_inputs(rel, inputs), {.at_root = this_rule});
    }
  }
};

const Register<BoundBySeries> bound_by_series_rule(
    {"BoundBySeries", "join", RuleKind::exploration,
     "Limits a column that is joined to ranges from generate_series to the span of that series."});

}  // namespace
}  // namespace optimizer
