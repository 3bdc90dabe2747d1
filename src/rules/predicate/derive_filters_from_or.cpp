//   Join[(a = 1 AND b = 2) OR (a = 3 AND b = 4)](A, B)  =>  Join[the same](Filter[a = 1 OR a = 3](A), ...)
// The derived filter follows from the condition, so it removes only rows that could not match. One pass from the root,
// as nothing in the result shows that the rule has already fired.
#include "base/interrupt.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// The scan within `rel` that has all these columns, and that a filter on them would reach. Null if there is none.
const Scan* scan_of(Rel rel, const ColumnSet& columns) {
  check_interrupts();
  if (!columns.is_subset_of(rel->columns) || !(rel->is<Scan>() || rel->is<Join>() || rel->is<Filter>())) return nullptr;
  for (const Rel input : rel->inputs) {
    if (const Scan* scan = scan_of(input, columns)) return scan;
  }
  return rel->try_as<Scan>();
}

// What the OR implies about `input`. A conjunct that may fail is used only where an index or a partition key may serve
// the filter, as the stock planner's plan then tests it on the table's rows too.
ScalarRef filter_for(Builder& build, ScalarRef predicate, Rel input) {
  const ScalarRef whole = implied_filter(build, predicate, input->columns, /*left_out=*/0);
  if (!whole->has(Features::fallible)) return whole;
  const Scan* scan = scan_of(input, whole->columns);
  const auto is_searchable = [&](ScalarRef arm) { return scan->may_search_by(arm); };
  const ScalarRef safe = implied_filter(build, predicate, input->columns);
  if (scan == nullptr || !std::ranges::all_of(disjuncts(whole), is_searchable)) return safe;
  return !safe->is(ScalarKind::true_value) && std::ranges::all_of(disjuncts(safe), is_searchable) ? safe : whole;
}

Rel derive(Builder& build, Rel rel) {
  rel = map_inputs(build, rel, [&](Rel input) { return derive(build, input); });
  const auto* join = rel->try_as<Join>();
  if (join == nullptr || join->kind == JoinKind::full) return rel;
  Rel inputs[] = {rel->left(), rel->right()};
  for (const ScalarRef conjunct : conjuncts(join->on)) {
    if (!conjunct->is(ScalarKind::or_of)) continue;
    const bool drops_left = join->kind == JoinKind::inner || join->kind == JoinKind::semi;
    for (std::size_t side = drops_left ? 0 : 1; side < 2; ++side) {
      inputs[side] = build.filter(filter_for(build, conjunct, inputs[side]), inputs[side]);
    }
  }
  return build.with_inputs(rel, inputs);
}

struct DeriveFiltersFromOr final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override { out.add(derive(context.build, rel)); }
};

const Register<DeriveFiltersFromOr> derive_filters_from_or_rule(
    {"DeriveFiltersFromOr", "predicate", RuleKind::rewrite,
     "Filters each input of a join by what an OR across both implies about it."});

}  // namespace
}  // namespace optimizer
