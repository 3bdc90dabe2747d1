// Extra joins: a view may join tables that the query does not, if those joins neither lose nor repeat a row. Two kinds
// are known to be lossless: a left join to a unique key, and an inner join along a trusted foreign key that is not null
// in the rows that the query keeps.
#pragma once

#include "algebra/alignment.h"

namespace optimizer::views {

// The view's WHERE with the joins of its unpaired tables removed. A nullable foreign key leaves an IS NOT NULL test
// behind. Empty if one of those joins may lose or repeat rows.
std::optional<Vec<ScalarRef>> without_extra_joins(Builder& build, const Block& view, const Pairing& pairing);

}  // namespace optimizer::views
