// The functions in a view's indexes and extended statistics.
//
// The server folds their expressions whenever it plans a read of the view, with the rights and the search path of the
// reader. For a query that did not name the view, that must neither run a stranger's code nor fail.
#pragma once

#include "pg/views/state.h"

namespace pg {

// Null if the current user may plan a read of the view, which must be locked with its indexes.
const char* why_indexes_are_unsafe(const ViewState& view);

}  // namespace pg
