#include "rules/join/series.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

// The call whose values the column holds, unless it is null. A Project on the way may define the column in terms of
// another, and `value` and `column` are then restated in those terms.
ScalarRef generating_call(Builder& build, Rel rel, ScalarRef& value, ColumnId& column) {
  check_interrupts();
  if (const auto* generate = rel->try_as<Generate>()) {
    const auto attribute = std::ranges::find(generate->attributes, column, &Attribute::column);
    const bool is_only_function = generate->generator->block == nullptr && generate->args.size() == 1;
    return is_only_function && attribute->number == 1 ? generate->args[0] : nullptr;
  }
  if (const auto* project = rel->try_as<ProjectSet>()) {
    const auto item = std::ranges::find(project->items, column, &Item::column);
    if (item != project->items.end()) return item->value;
  } else if (const auto* computed = rel->try_as<Project>()) {
    // Above an outer join, a computed column is null where the one that it reads is, as the expressions that
    // RangeAnalyzer knows are strict.
    value = substitute(build, value, computed->items);
    if (value->columns.size() != 1) return nullptr;
    column = value->columns.first();
  } else if (!rel->is<Filter>() && !rel->is<Narrow>() && !rel->is<Sort>() && !rel->is<Join>() &&
             !rel->is<MultiJoin>()) {
    return nullptr;
  }
  const auto input = std::ranges::find_if(rel->inputs, [&](Rel below) { return below->columns.contains(column); });
  return input == rel->inputs.end() ? nullptr : generating_call(build, *input, value, column);
}

}  // namespace

Vec<SeriesComparison> series_comparisons(Builder& build, Rel join, std::size_t side) {
  Vec<SeriesComparison> found;
  const Rel generating = join->inputs[side];
  const ScalarRef on = join->as<Join>().on;
  if (on->has(Features::is_volatile)) return found;
  for (const ScalarRef conjunct : conjuncts(on)) {
    for (Inequality test : inequalities_of(build, conjunct)) {
      if (test.lesser.reading != Reading::value || test.greater.reading != Reading::value) continue;
      const bool is_series_lesser = test.lesser.value->columns.intersects(generating->columns);
      ScalarRef& value = (is_series_lesser ? test.lesser : test.greater).value;
      const ScalarRef point = (is_series_lesser ? test.greater : test.lesser).value;
      if (!point->is(ScalarKind::column) || !join->inputs[1 - side]->columns.contains(point->column) ||
          value->columns.size() != 1 || !value->columns.is_subset_of(generating->columns))
        continue;
      ColumnId column = value->columns.first();
      const ScalarRef call = generating_call(build, generating, value, column);
      if (call != nullptr && call->columns.is_subset_of(join->outer) &&
          !call->has(Features::is_volatile | Features::has_subquery) && build.catalog().ranges().is_series(call))
        found.push_back({{call, column}, test, is_series_lesser});
    }
  }
  return found;
}

}  // namespace optimizer
