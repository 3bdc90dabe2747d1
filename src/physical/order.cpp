#include "physical/order.h"

#include <algorithm>

#include "ir/properties.h"

namespace optimizer {

Span<SortKey> simplify_order(Rel rel, Span<SortKey> order) {
  if (order.empty()) return order;
  const Properties& properties = rel->properties();
  Vec<SortKey> kept;
  ColumnSet seen;
  for (SortKey key : order) {
    if (properties.is_key(seen)) break;
    // A custom operator may tell apart values that the type's own equality does not, and the other way round.
    if (key.custom_operator == 0) {
      if (properties.closure(seen).contains(key.column)) continue;
      key.column = (properties.equivalents(key.column) & rel->columns).first();
      seen.add(key.column);
    }
    kept.push_back(key);
  }
  return Span<SortKey>(kept) == order ? order : keep(kept);
}

bool order_satisfies(Rel rel, Span<SortKey> given, Span<SortKey> wanted) {
  if (wanted.empty()) return true;
  given = simplify_order(rel, given);
  wanted = simplify_order(rel, wanted);
  return wanted.size() <= given.size() && std::equal(wanted.begin(), wanted.end(), given.begin());
}

std::optional<Span<SortKey>> order_for_input(Rel rel, Span<SortKey> order, Rel input) {
  if (columns_of(order).is_subset_of(input->columns)) return order;
  Vec<SortKey> restated = to_vec(order);
  for (SortKey& key : restated) {
    if (input->columns.contains(key.column)) continue;
    const ColumnSet equivalents = rel->properties().equivalents(key.column) & input->columns;
    if (equivalents.empty() || key.custom_operator != 0) return std::nullopt;
    key.column = equivalents.first();
  }
  return keep(restated);
}

Span<SortKey> order_of(const Window& window) {
  Vec<SortKey> order = window.partition;
  append(order, window.order);
  return keep(order);
}

Span<SortKey> stored_order(const Cte& cte, Span<Attribute> attributes) {
  Vec<SortKey> order;
  for (SortKey key : cte.order) {
    const auto attribute = std::ranges::find(attributes, static_cast<int>(number(key.column)), &Attribute::number);
    if (attribute == attributes.end()) break;
    key.column = attribute->column;
    order.push_back(key);
  }
  return keep(order);
}

Vec<SortKey> ascending(Span<ColumnId> columns) {
  Vec<SortKey> order;
  for (const ColumnId column : columns) order.push_back({column});
  return order;
}

}  // namespace optimizer
