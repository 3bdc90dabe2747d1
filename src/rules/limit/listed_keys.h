// Recognises a scan for a list of keys, whose rows an index has in order within each key.
#pragma once

#include "ir/operator.h"

namespace optimizer {

// The column k if the conjunct is `k = ANY (list)`, and an index has k before the column `ordered`.
std::optional<ColumnId> listed_key(const Scan& scan, ScalarRef conjunct, ColumnId ordered);

}  // namespace optimizer
