// Checks the expressions in a materialized view's indexes and extended statistics before the view is used.
//
// The server constant-folds those expressions whenever it plans a scan of the view, with the reader's rights and search
// path. For a query that did not name the view, this must neither run an untrusted role's code nor raise an error.
#pragma once

#include "pg/views/state.h"

namespace pg {

// Returns why the current user must not plan a scan of the view, or null if that is safe. The view and its indexes must
// be locked.
const char* why_indexes_are_unsafe(const ViewState& view);

}  // namespace pg
