// Builds the tree that reads a view for a substitute.
//
// The reader's policies become those of the view's scan, so the server orders them before every condition that could
// leak, as it does for a table. A live view is read with its pending changes:
//
//   (view ANTI JOIN outdated ON ctid) UNION ALL recent
//
// `outdated` has the addresses of the rows that the changes have touched, and `recent` the rows that take their place.
// Both are computed when the plan starts (live/catch_up.h).
#pragma once

#include "pg/catalog/statement.h"
#include "pg/views/state.h"

namespace pg {

// A new column for each of the view's, which has the type of that output of its definition.
Vec<ColumnId> new_view_columns(ir::Builder& build, Oid view, Span<ir::Item> outputs);

views::StoredRows read_view(Statement& statement, const ViewState& view, Span<ColumnId> columns,
                            Span<views::AppliedPolicy> policies);

// The names under which the plan looks for those two sets of rows. They are longer than any identifier, so that no
// user's transition table can take their place.
inline const char* outdated_rows_name(Oid view) { return psprintf("%-*s%u", NAMEDATALEN, "optimizer outdated", view); }
inline const char* recent_rows_name(Oid view) { return psprintf("%-*s%u", NAMEDATALEN, "optimizer recent", view); }

}  // namespace pg
