// A view may join tables that the query does not, if those joins neither lose nor repeat a row: a left join to a
// unique key, or an inner join along a trusted foreign key that is not null in the rows that the query keeps.
#pragma once

#include "views/alignment.h"

namespace optimizer::views {

// The view's predicates, without those that join its unpaired tables. Empty if such a join may change the rows.
std::optional<Vec<ScalarRef>> without_further_tables(Builder& build, const Block& view, const Pairing& pairing);

}  // namespace optimizer::views
