// What matching asks of the server about the enabled views.
#pragma once

#include "views/signature.h"

namespace optimizer::views {

struct EnabledView {
  ObjectId id = 0;
  double bytes = 0;
  Signature signature;
};

// The row security policies of one of the query's tables, to be tested on a view's rows.
struct AppliedPolicy {
  const Table* table;
  Vec<int> numbers;  // For each of the table's `policy_attributes`, the attribute number of the view's column.
};

// The rows of a view that the policies let through.
struct StoredRows {
  Rel rel;
  const Table* table;  // That of the view's scan.
};

class ViewSource {
 public:
  // The enabled views that read the table.
  virtual Span<const EnabledView*> views_over(ObjectId table) = 0;

  // The constant of the bound at position `index` in the view's signature.
  virtual ScalarRef constant(const EnabledView& view, std::size_t index) = 0;

  // The number of tables and partitions that each check of the view's freshness has to visit.
  virtual std::size_t tracked_tables(const EnabledView& view) = 0;

  // The reason why the view cannot be read now, such as being stale, or null if it can. The first function is a quick,
  // partial check. The second is complete, and locks the view.
  virtual const char* obstacle_at_a_glance(const EnabledView& view) = 0;
  virtual const char* obstacle(const EnabledView& view) = 0;

  // These require a view without an obstacle. The definition's root is an Output; it is null if the definition cannot
  // be translated. There is a new column for each of the definition's `outputs`, and the rows have those columns.
  virtual Rel definition(const EnabledView& view) = 0;
  virtual Vec<ColumnId> new_columns(const EnabledView& view, Span<Item> outputs) = 0;
  virtual StoredRows rows(const EnabledView& view, Span<ColumnId> columns, Span<AppliedPolicy> policies) = 0;

 protected:
  ~ViewSource() = default;
};

}  // namespace optimizer::views
