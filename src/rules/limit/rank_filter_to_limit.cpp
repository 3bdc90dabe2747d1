//   Filter[row_number <= n](Window[order](R))  =>  Filter[row_number <= n](Window[order](Limit[n, order](R)))
// R must be one partition, as it is once JoinToIndexLoop has bound the partition keys. The window may compute nothing
// but ranks, which no later row affects. `rank()` needs the ties too; `dense_rank()` has no bound in rows.
#include <algorithm>

#include "ir/facts.h"
#include "ir/predicate.h"
#include "rule/registry.h"

namespace optimizer {
namespace {

struct RankFilterToLimit final : Rule {
  Pattern pattern() const override { return match<Filter>(match<Window>(any_input())); }
  bool check(Rel rel, RuleContext&) const override {
    const Window& window = rel->input()->as<Window>();
    const Rel source = rel->input()->input();
    return !window.order.empty() && !source->is<Limit>() && !source->has(Traits::is_volatile) &&
           std::ranges::all_of(window.partition,
                               [&](const SortKey& key) {
                                 return key.custom_operator == 0 && source->facts().constant.contains(key.column);
                               }) &&
           std::ranges::all_of(window.calls, [](const Item& call) { return call.value->function->rank != Rank::none; });
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel window = rel->input();
    for (const ScalarRef conjunct : conjuncts(rel->as<Filter>().predicate)) {
      const auto bound = restriction_on(conjunct, window->columns);
      if (!bound || bound->comparison == Comparison::other || bound->comparison > Comparison::equal) continue;
      const std::int64_t count = integer_value(bound->value).value_or(0);
      for (const auto& [column, call] : window->as<Window>().calls) {
        if (column != bound->column || count <= 0 || call->function->rank == Rank::dense_rank) continue;
        const Limit limit{window->as<Window>().order, build.bigint(count), nullptr, call->function->rank == Rank::rank};
        return out.add(build.with_inputs(rel, {build.with_inputs(window, {build.node(limit, window->inputs)})}));
      }
    }
  }
};

const Register<RankFilterToLimit> entry(
    {"RankFilterToLimit", "limit", RuleKind::exploration,
     "Reads only the first rows of a single partition when a filter keeps only the top ranks."});

}  // namespace
}  // namespace optimizer
