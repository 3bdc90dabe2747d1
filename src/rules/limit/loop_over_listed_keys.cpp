//   Limit[n, t](Scan[k = ANY (a)])  =>  Limit[n, t](IndexApply(Distinct[v](unnest(a)), Limit[n, t](Scan[k = v])))
// The first n rows of all keys together are among the first n of each, which an index on (k, t) has in order. The array
// may be a parameter or a subquery. Its elements are made distinct under the equality that compares them with k, so no
// row is found twice.
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/limit/listed_keys.h"
#include "rules/limit/row_bound.h"

namespace optimizer {
namespace {

struct LoopOverListedKeys final : Rule {
  Pattern pattern() const override { return match<Limit>(match<Scan>()); }
  bool check(Rel rel, RuleContext&) const override {
    const Limit& limit = rel->as<Limit>();
    return rows_needed(limit) && !limit.order.empty() && !limit.with_ties && !rel->has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Limit& limit = rel->as<Limit>();
    const Scan& scan = rel->input()->as<Scan>();
    for (const ScalarRef list : conjuncts(scan.filter)) {
      const auto key = listed_key(scan, list, limit.order[0].column);
      const ScalarRef elements = key ? build.builtin(Builtin::elements, {list->args[1], build.column(*key)}) : nullptr;
      if (elements == nullptr) continue;
      // MergeListedKeys reads fewer rows for a short list of constants.
      const int length = list->function->list_length;
      if (!context.is_wanted(length == 0 || length > context.promise().most_merged_keys)) continue;
      const Item value = build.new_item(elements, "key");
      const ScalarRef equality = build.compare(Comparison::equal, *key, build.column(value.column));
      if (equality == nullptr) continue;
      const Rel keys = build.distinct({value.column}, build.node(ProjectSet{{value}}, {build.one_row()}));
      const Rel head = build.node(Limit{limit.order, build.bigint(*rows_needed(limit)), nullptr},
                                  {with_filter_replaced(build, scan, replace(build, scan.filter, list, equality))});
      // With two lists, the loop for the second goes inside that for the first.
      return out.add(
          build.with_inputs(rel, {build.node(IndexApply{JoinKind::inner, build.boolean(true)}, {keys, head})}));
    }
  }
};

const Register<LoopOverListedKeys> loop_over_listed_keys_rule(
    {"LoopOverListedKeys", "limit", RuleKind::exploration,
     "Finds the first rows for an array of keys among the first few of each key."});

}  // namespace
}  // namespace optimizer
