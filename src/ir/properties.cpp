#include "ir/properties.h"

#include "base/interrupt.h"

#include <algorithm>

#include "ir/predicate.h"

namespace optimizer {

ColumnSet Properties::closure(ColumnSet columns) const {
  columns |= constant;
  for (ColumnSet before; before != columns;) {
    check_interrupts();
    before = columns;
    for (const ColumnSet& members : equivalent) {
      if (members.intersects(columns)) columns |= members;
    }
    for (const Dependency& dependency : dependencies) {
      if (dependency.from.is_subset_of(columns)) columns |= dependency.to;
    }
  }
  return columns;
}

ColumnSet Properties::equivalents(ColumnId column) const {
  for (const ColumnSet& members : equivalent) {
    if (members.contains(column)) return members;
  }
  return {column};
}

namespace {

bool covers_key(const Properties& properties, const ColumnSet& columns, const ColumnSet& not_null) {
  if (properties.max_rows <= 1) return true;
  if (properties.keys.empty()) return false;
  const ColumnSet known = properties.closure(columns);
  return std::ranges::any_of(properties.keys, [&](const Key& key) {
    return key.columns.is_subset_of(known) && (!key.nulls_repeat || key.columns.is_subset_of(not_null));
  });
}

}  // namespace

bool Properties::is_key(const ColumnSet& columns) const { return covers_key(*this, columns, not_null); }

bool Properties::has_one_match(const ColumnSet& equated) const {
  return covers_key(*this, equated, not_null | equated);
}

bool matches_at_most_once(Rel input, ScalarRef on) {
  return input->properties().has_one_match(equated_columns(on, input->columns));
}

void add_equivalence(Vec<ColumnSet>& classes, ColumnSet columns) {
  std::erase_if(classes, [&](const ColumnSet& members) {
    if (!members.intersects(columns)) return false;
    columns |= members;
    return true;
  });
  classes.push_back(columns);
}

}  // namespace optimizer
