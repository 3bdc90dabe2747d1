//   Scan[k IN (1, 2)]  =>  Scan[k = 1] UNION ALL Scan[k = 2]
// The values are distinct, so each row is in one arm. An index on (k, t) returns each arm in the order of t, and a
// merge of the arms then gives the first rows without a sort. A merge reads ahead but locks nothing, so a FOR UPDATE
// above it takes the same rows as over a sort.
#include "algebra/prover.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/limit/listed_keys.h"
#include "rules/setop/arms.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// An equality of the column with each distinct value of an IN list. Empty if the values are unknown.
Vec<ScalarRef> equalities_for(Builder& build, ScalarRef in_list, ColumnId column) {
  if (!in_list->args[1]->is(ScalarKind::constant)) return {};
  Prover& prover = build.catalog().prover();
  Vec<ScalarRef> values;
  Vec<ScalarRef> equalities;
  for (const ScalarRef value : prover.elements(build, in_list->args[1])) {
    bool is_new = true;
    for (const ScalarRef known : values) {
      const auto order = prover.order(known, value, in_list->function->family, in_list->function->collation);
      if (!order) return {};
      is_new &= *order != 0;
    }
    if (!is_new) continue;
    values.push_back(value);
    if (equalities.emplace_back(build.compare(Comparison::equal, column, value)) == nullptr) return {};
  }
  return equalities;
}

struct MergeListedKeys final : Rule {
  Pattern pattern() const override { return match<Scan>(); }
  bool check(Rel rel, RuleContext& context) const override {
    return !context.required->order.empty() && !rel->has(Features::is_volatile) && rel->as<Scan>().computed.empty();
  }
  bool is_promising(Rel, RuleContext& context) const override { return context.required->fraction < 1; }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Scan& scan = rel->as<Scan>();
    for (const ScalarRef list : conjuncts(scan.filter)) {
      const auto key = listed_key(scan, list, context.required->order[0].column);
      if (!key) continue;
      const Vec<ScalarRef> equalities = equalities_for(build, list, *key);
      const double rows_per_key =
          context.estimator.rows(rel) / static_cast<double>(std::max<std::size_t>(1, equalities.size()));
      // Right below a LIMIT, LoopOverListedKeys serves a long list with one scan to plan.
      const bool is_left_to_loop = (context.required->bound > 0 || context.required->is_presort_for_limit) &&
                                   static_cast<double>(equalities.size()) > context.promise().most_merged_keys;
      if (equalities.size() < 2 ||
          !context.is_wanted(rows_per_key >= context.promise().rows_per_skip && !is_left_to_loop))
        continue;
      Vec<Rel> arms;
      for (const ScalarRef equality : equalities)
        arms.push_back(with_filter_replaced(build, scan, replace(build, scan.filter, list, equality)));
      static const RuleMask this_rule = rules_named({"MergeListedKeys"});
      return out.add(unite(build, rel->columns, arms), {.everywhere = this_rule});
    }
  }
};

const Register<MergeListedKeys> merge_listed_keys_rule(
    {"MergeListedKeys", "limit", RuleKind::exploration,
     "Finds the first rows for a list of keys by merging the head of each key's index range.", Need::optional, 0,
     Phase::per_requirement});

}  // namespace
}  // namespace optimizer
