#include "rules/limit/listed_keys.h"

#include <algorithm>

#include "ir/predicate.h"

namespace optimizer {
namespace {

// Whether some index has the column `first` before the column `second`.
bool are_indexed_in_turn(const Scan& scan, ColumnId first, ColumnId second) {
  const auto a = std::ranges::find(scan.attributes, first, &Attribute::column);
  const auto b = std::ranges::find(scan.attributes, second, &Attribute::column);
  if (a == scan.attributes.end() || b == scan.attributes.end() || !scan.may_sort_by(b->number)) return false;
  return std::ranges::any_of(scan.table->sorted, [&](const Vec<int>& index) {
    return contains(index, b->number) && index_of(index, a->number) < index_of(index, b->number);
  });
}

}  // namespace

std::optional<ColumnId> listed_key(const Scan& scan, ScalarRef conjunct, ColumnId ordered) {
  if (!conjunct->is(ScalarKind::call) || !conjunct->function->in_list || conjunct->function->converts[1] ||
      conjunct->args[1]->columns.intersects(columns_of(scan.attributes)))
    return std::nullopt;
  const auto key = compared_column(conjunct, 0);
  return key && are_indexed_in_turn(scan, *key, ordered) ? key : std::nullopt;
}

}  // namespace optimizer
