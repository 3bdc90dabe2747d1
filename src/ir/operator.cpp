#include "ir/operator.h"

#include <algorithm>

namespace optimizer {
namespace {

// Whether some index has an attribute that satisfies `wanted`, and the scan's filter mentions every attribute before it
// in the key.
template <class Wanted>
bool reaches(const Scan& scan, const Vec<Vec<int>>& indexes, Wanted wanted) {
  for (const Vec<int>& index : indexes) {
    for (const int number : index) {
      const auto attribute = std::ranges::find(scan.attributes, number, &Attribute::number);
      if (attribute == scan.attributes.end()) break;
      if (wanted(*attribute)) return true;
      if (!scan.filter->columns.contains(attribute->column)) break;
    }
  }
  return false;
}

}  // namespace

bool Scan::may_search_by(ScalarRef predicate) const {
  return reaches(*this, table->searchable, [&](const Attribute& a) { return predicate->columns.contains(a.column); });
}

bool Scan::may_sort_by(int attribute) const {
  return reaches(*this, table->sorted, [&](const Attribute& a) { return a.number == attribute; });
}

ColumnSet Recheck::own_columns() const {
  ColumnSet columns;
  for (const RowMark& mark : marks) columns |= columns_of(mark.latest);
  for (const Rerun& rerun : reruns) columns |= ColumnSet(rerun.fields);
  return columns;
}

bool Operator::operator==(const Operator& other) const { return data == other.data; }

ColumnSet columns_of(Span<Item> items) {
  ColumnSet columns;
  for (const Item& item : items) columns.add(item.column);
  return columns;
}

ColumnSet columns_of(Span<Attribute> attributes) {
  ColumnSet columns;
  for (const Attribute& attribute : attributes) columns.add(attribute.column);
  return columns;
}

ColumnSet columns_read_by(Span<Item> items) {
  ColumnSet columns;
  for (const Item& item : items) columns |= item.value->columns;
  return columns;
}

}  // namespace optimizer
