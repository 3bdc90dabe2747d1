#include "rules/cte/recursion.h"

#include "base/interrupt.h"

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

}  // namespace

Vec<Item> handed_on_columns(Builder& build, Rel with) {
  if (!with->is<With>() || with->as<With>().cte->is_kept_whole || !with->left()->is<RecursiveUnion>() ||
      with->left()->has(Features::has_effects))
    return {};
  const auto& recursion = with->left()->as<RecursiveUnion>();
  Vec<Item> unchanged;
  for (std::size_t i = 0; i < recursion.columns.size(); ++i) {
    if (is_handed_on(with->left()->right(), recursion.input_columns[1][i], recursion.cte, static_cast<int>(i)))
      unchanged.push_back({recursion.columns[i], build.column(recursion.input_columns[0][i])});
  }
  return unchanged;
}

}  // namespace optimizer
