//   With[c](Recursion(S, R), ... Filter[p](c) ...)  =>  With[c](Recursion(Filter[p](S), R), the same)
// p must read only columns that R hands on unchanged from the work table. A row then passes p exactly if the starting
// row that it descends from does. With several readers, p is the OR of their filters.
#include "ir/guards.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/cte/recursion.h"
#include "rules/cte/sharing.h"

namespace optimizer {
namespace {

Rel with_filtered_starts(Builder& build, Rel rel) {
  if (!rel->has(Features::reads_cte)) return rel;
  rel = map_inputs(build, rel, [&](Rel input) { return with_filtered_starts(build, input); });
  const Vec<Item> unchanged = handed_on_columns(build, rel);
  if (unchanged.empty()) return rel;
  const Rel producer = rel->left();
  const ScalarRef wanted = implied_filter(build, rows_wanted_of(build, rel), columns_of(unchanged));
  // UNION keeps one of several equal rows, so the filter must not tell them apart.
  if (wanted->is_literal() ||
      (producer->as<RecursiveUnion>().distinct && !respects_equality(build, wanted, producer->columns)))
    return rel;
  const ScalarRef at_start = substitute(build, wanted, unchanged);
  const Rel start = build.filter(at_start, guard_outputs(build, producer->left(), at_start->columns));
  return build.with_inputs(rel, {build.with_inputs(producer, {start, producer->right()}), rel->right()});
}

struct FilterRecursionStart final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    out.add(with_filtered_starts(context.build, rel));
  }
};

const Register<FilterRecursionStart> filter_recursion_start_rule(
    {"FilterRecursionStart", "cte", RuleKind::rewrite,
     "Tests a reader's filter on a recursion's starting rows, if the recursive term hands its columns on unchanged."});

}  // namespace
}  // namespace optimizer
