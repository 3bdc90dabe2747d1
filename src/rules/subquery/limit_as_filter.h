// The bounds of a LIMIT as tests on a row's position. As there, a null amount is no bound, and a negative one an error.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Whether some LIMIT or OFFSET in the tree is not known to be valid.
bool has_unknown_limit(Rel rel);

// The limit's count or offset, or `if_null`.
ScalarRef checked_amount(Builder& build, const Limit& limit, ScalarRef Limit::*which, ScalarRef if_null);

// `skipped` is the checked offset, or null.
ScalarRef is_within_count(Builder& build, const Limit& limit, ColumnId position, ScalarRef skipped);

}  // namespace optimizer
