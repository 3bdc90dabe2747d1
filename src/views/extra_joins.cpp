#include "views/extra_joins.h"

#include <algorithm>

#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"

namespace optimizer::views {
namespace {

std::optional<ColumnId> column_at(const Scan& scan, int number) {
  const auto found = std::ranges::find(scan.attributes, number, &Attribute::number);
  return found != scan.attributes.end() ? std::optional(found->column) : std::nullopt;
}

// The test on `child` that keeps the same rows as its join with `parent`: the foreign key is not null. Returns null
// unless `predicates` are exactly the key's equalities.
ScalarRef test_for_join(Builder& build, const ForeignKey& key, const Scan& child, const Scan& parent,
                        Span<ScalarRef> predicates) {
  if (!key.is_trusted || key.parent != parent.table->id) return nullptr;
  Vec<ColumnSet> wanted;
  Vec<ScalarRef> has_values;
  for (std::size_t i = 0; i < key.attributes.size(); ++i) {
    const auto own = column_at(child, key.attributes[i]);
    const auto referenced = column_at(parent, key.parent_attributes[i]);
    if (!own || !referenced) return nullptr;
    wanted.push_back({*own, *referenced});
    if (!contains(child.table->not_null, key.attributes[i]))
      has_values.push_back(build.is_not_null(build.column(*own)));
  }
  const auto is_wanted = [&](ScalarRef p) { return column_equality(p) && contains(wanted, p->columns); };
  const auto is_stated = [&](const ColumnSet& pair) {
    return std::ranges::count(predicates, pair, &Scalar::columns) > 0;
  };
  const bool is_the_key = std::ranges::all_of(predicates, is_wanted) && std::ranges::all_of(wanted, is_stated);
  return is_the_key ? build.all_of(has_values) : nullptr;
}

// A test on the other tables that keeps the same rows as their join with `table`, or null if there is none.
// `predicates` are those that read `table`.
ScalarRef test_for_join(Builder& build, const BlockMember& table, Span<const BlockMember*> others,
                        Span<ScalarRef> predicates) {
  for (const BlockMember* other : others) {
    if (other != &table && other->on->columns.intersects(table.columns())) return nullptr;
  }
  if (table.kind == JoinKind::left)
    return predicates.empty() && matches_at_most_once(table.input(build), table.on) ? build.boolean(true) : nullptr;
  for (const BlockMember* child : others) {
    if (child == &table || child->kind != JoinKind::inner) continue;
    for (const ForeignKey& key : child->scan->table->foreign_keys) {
      if (const ScalarRef test = test_for_join(build, key, *child->scan, *table.scan, predicates)) return test;
    }
  }
  return nullptr;
}

}  // namespace

std::optional<Vec<ScalarRef>> without_extra_joins(Builder& build, const Block& view, const Pairing& pairing) {
  Vec<const BlockMember*> remaining;
  Vec<const BlockMember*> extra;
  for (std::size_t i = 0; i < pairing.size(); ++i) {
    remaining.push_back(&view.members[i]);
    if (pairing[i] == nullptr) extra.push_back(&view.members[i]);
  }
  // A table can be removed only once no other is joined through it, so a snowflake schema is peeled from the outside
  // in.
  Vec<ScalarRef> where = view.where;
  while (!extra.empty()) {
    const auto removed = std::erase_if(extra, [&](const BlockMember* table) {
      Split split =
          split_conjuncts(build.all_of(where), [&](ScalarRef p) { return p->columns.intersects(table->columns()); });
      const ScalarRef test = test_for_join(build, *table, remaining, split.chosen);
      if (test == nullptr) return false;
      where = std::move(split.rest);
      append(where, conjuncts(test));
      std::erase(remaining, table);
      return true;
    });
    if (removed == 0) return std::nullopt;
  }
  return where;
}

}  // namespace optimizer::views
