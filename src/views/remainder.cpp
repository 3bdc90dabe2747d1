#include "views/remainder.h"

#include <algorithm>

#include "algebra/aggregate_call.h"
#include "ir/rewrite.h"

namespace optimizer::views {

ScalarRef remainder_test(Builder& build, Span<ScalarRef> unproven, const Premises& premises) {
  std::optional<ColumnId> column;
  Vec<ScalarRef> outside;
  for (const ScalarRef predicate : unproven) {
    const auto bound = as_bound(predicate);
    if (!bound || !bound->column || !bound->range.is_open() || (column && column != bound->column)) return nullptr;
    column = bound->column;
    outside.push_back(build.compare(bound->range.complement().comparison, *column, bound->range.constant));
    if (outside.back() == nullptr) return nullptr;
  }
  if (!column) return nullptr;
  if (!premises.imply_not_null(build.column(*column))) outside.push_back(build.is_null(build.column(*column)));
  const ScalarRef test = build.any_of(outside);
  return premises.imply(test) ? nullptr : test;
}

Rel with_remainder(Builder& build, Rel stored, Span<Item> uses, const Remainder& remainder) {
  Vec<BlockMember> members;
  for (const JoinKind kind : {JoinKind::inner, JoinKind::left})
    std::ranges::copy_if(remainder.members, std::back_inserter(members),
                         [&](const BlockMember& m) { return m.kind == kind; });
  const Rel joined = join_members(build, members, remainder.where);
  const ColumnSet defined = joined->columns | joined->outer;
  Vec<Item> values;
  Aggregate grouping;
  Vec<ColumnId> columns;
  Vec<ColumnId> rest_columns;
  for (const auto& [column, value] : uses) {
    if (!value->columns.is_subset_of(defined)) return nullptr;
    columns.push_back(column);
    const Item item{rest_columns.emplace_back(build.new_column_like(column)), value};
    if (value->is(ScalarKind::aggregate)) {
      grouping.calls.push_back(item);
      continue;
    }
    if (has_aggregate(value) || (remainder.is_grouped && !value->type->is_safe_to_sort())) return nullptr;
    values.push_back(item);
    grouping.keys.push_back(item.column);
  }

  // Every arm gets new column ids: the union itself returns the ids of the view's columns, and the substitute defines
  // the members' ids again above the union.
  UnionBuilder all(build, columns);
  all.add_copy(stored, columns);
  for (const ScalarRef part : remainder.parts) {
    const Rel rest = build.project(values, build.filter(part, joined));
    all.add_copy(remainder.is_grouped ? build.node(grouping, {rest}) : rest, rest_columns);
  }
  return all.finish();
}

}  // namespace optimizer::views
