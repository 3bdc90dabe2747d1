//   With[c](Recursion(S, R), ... Filter[p](c) ...)  =>  With[c](Recursion(Filter[p](S), R), the same)
// p must read only columns that R hands on unchanged from the work table. A row then passes p exactly if the starting
// row that it descends from does. Each row of R must come from one row of the work table, so only filters, projections
// and joins may lie between. With several readers, p is the OR of their filters.
#include "base/interrupt.h"
#include "ir/guards.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/cte/sharing.h"

namespace optimizer {
namespace {

// Whether a column of the recursive term is the work table's attribute `number`.
bool is_handed_on(Rel rel, ColumnId column, const Cte* cte, int number) {
  check_interrupts();
  if (const auto* scan = rel->try_as<CteScan>())
    return scan->cte == cte && scan->recursive && contains(scan->attributes, Attribute{column, number});
  const auto join = as_any_join(rel);
  if (!join && !rel->is<Filter>() && !rel->is<Project>()) return false;
  // An inner WITH can put the work table where an outer join sets it to null.
  if (join &&
      (join->kind == JoinKind::full || (join->kind == JoinKind::left && rel->right()->columns.contains(column))))
    return false;
  for (const Rel input : rel->inputs) {
    if (input->columns.contains(column)) return is_handed_on(input, column, cte, number);
  }
  const ScalarRef value = std::ranges::find(rel->as<Project>().items, column, &Item::column)->value;
  return value->is(ScalarKind::column) && rel->input()->columns.contains(value->column) &&
         is_handed_on(rel->input(), value->column, cte, number);
}

Rel with_filtered_starts(Builder& build, Rel rel) {
  if (!rel->has(Features::reads_cte)) return rel;
  rel = map_inputs(build, rel, [&](Rel input) { return with_filtered_starts(build, input); });
  if (!rel->is<With>() || rel->as<With>().cte->is_kept_whole || !rel->left()->is<RecursiveUnion>()) return rel;
  const Rel producer = rel->left();
  if (producer->has(Features::has_effects)) return rel;

  const auto& recursion = producer->as<RecursiveUnion>();
  Vec<Item> unchanged;
  for (std::size_t i = 0; i < recursion.columns.size(); ++i) {
    if (is_handed_on(producer->right(), recursion.input_columns[1][i], recursion.cte, static_cast<int>(i)))
      unchanged.push_back({recursion.columns[i], build.column(recursion.input_columns[0][i])});
  }
  const ScalarRef wanted = implied_filter(build, rows_wanted_of(build, rel), columns_of(unchanged));
  // UNION keeps one of several equal rows, so the filter must not tell them apart.
  if (wanted->is_literal() || (recursion.distinct && !respects_equality(build, wanted, producer->columns))) return rel;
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
