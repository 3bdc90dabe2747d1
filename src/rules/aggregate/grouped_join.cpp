#include "rules/aggregate/grouped_join.h"

#include <algorithm>

#include "ir/push_down.h"
#include "ir/rewrite.h"

namespace optimizer {

std::optional<GroupedJoin> take_apart_grouped_join(Builder& build, Rel aggregate) {
  GroupedJoin parts{aggregate->as<Aggregate>()};
  Rel input = aggregate->input();
  if (aggregate->has(Features::is_volatile)) return std::nullopt;
  if (const auto* project = input->try_as<Project>()) {
    if (!std::ranges::all_of(project->items, can_inline)) return std::nullopt;
    const ColumnSet grouped = ColumnSet(parts.aggregate.keys) | parts.aggregate.carried;
    for (Item& call : parts.aggregate.calls) {
      if (call.value->function->aggregate.name != AggregateProperties::Name::grouping)
        call.value = substitute(build, call.value, project->items);
    }
    for (const Item& item : project->items) {
      if (grouped.contains(item.column)) parts.keys.push_back(item);
    }
    input = input->input();
  }
  parts.join = flatten_or_wrap(build, input);
  return parts;
}

std::optional<ColumnSet> GroupedJoin::columns_to_keep(const Builder& build, const ColumnSet& own) const {
  ColumnSet kept = ColumnSet(aggregate.keys) | aggregate.carried;
  bool safe = true;
  const auto note = [&](ScalarRef reader) {
    kept |= reader->columns;
    safe &= respects_equality(build, reader, own);
  };
  for (const Item& key : keys) {
    if (key.value->is(ScalarKind::column)) {
      kept.add(key.value->column);
    } else {
      note(key.value);
    }
  }
  for (const ScalarRef predicate : join.where) {
    if (!predicate->columns.is_subset_of(own)) note(predicate);
  }
  for (std::size_t i = 0; i < join.inputs.size(); ++i) {
    note(join.members[i].on);
    for (const ColumnId column : join.inputs[i]->outer& own) safe &= build.type(column).equal_is_identical;
    kept |= join.inputs[i]->outer;
  }
  kept = kept & own;
  for (const ColumnId column : kept) safe &= build.type(column).is_safe_to_sort();
  return safe && !kept.empty() ? std::optional(kept) : std::nullopt;
}

}  // namespace optimizer
