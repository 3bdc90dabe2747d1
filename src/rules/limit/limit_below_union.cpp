//   Limit[n, order](A UNION ALL B)  =>  Limit[n, order](Limit[n + offset, order](A) UNION ALL Limit[...](B))
// For a UNION without ALL, each arm is made distinct first: its first n rows might all be equal. Arms that are plain
// scans need no help under UNION ALL, as a Merge Append passes the bound on.
#include <algorithm>

#include "ir/properties.h"
#include "rule_api/registry.h"
#include "rules/limit/row_bound.h"
#include "rules/setop/arms.h"

namespace optimizer {
namespace {

struct LimitBelowUnion final : Rule {
  Pattern pattern() const override { return match<Limit>(maybe<Aggregate>(match<SetOp>())); }

  bool check(Rel rel, RuleContext&) const override {
    return rows_needed(rel->as<Limit>()) && !rel->as<Limit>().with_ties && !rel->has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Limit& limit = rel->as<Limit>();
    const auto* distinct = rel->input()->try_as<Aggregate>();
    const Rel all = distinct != nullptr ? rel->input()->input() : rel->input();
    if (!is_union_all(all) || (distinct != nullptr && (!distinct->is_plain() || !distinct->calls.empty()))) return;

    const std::int64_t count = *rows_needed(limit);
    const auto gains = [&](Rel arm) {
      const bool is_scan = (arm->is<Project>() ? arm->input() : arm)->inputs.empty();
      return arm->properties().max_rows > static_cast<double>(count) && (distinct != nullptr || !is_scan);
    };
    if (std::ranges::none_of(all->inputs, gains)) return;
    Vec<Rel> arms;
    for (std::size_t i = 0; i < all->inputs.size(); ++i) {
      const Rel arm = as_arm(build, all, i);
      arms.push_back(build.node(Limit{limit.order, build.bigint(count), nullptr},
                                {distinct != nullptr ? build.with_inputs(rel->input(), {arm}) : arm}));
    }
    const Rel firsts = unite(build, rel->columns, arms);
    out.add_unnormalized(
        build.with_inputs(rel, {distinct != nullptr ? build.with_inputs(rel->input(), {firsts}) : firsts}));
  }
};

const Register<LimitBelowUnion> limit_below_union_rule({"LimitBelowUnion", "limit", RuleKind::exploration,
                                                        "Takes only the first rows of each arm of a UNION."});

}  // namespace
}  // namespace optimizer
