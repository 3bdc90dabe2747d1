// A star join, over which a lattice is defined: a fact table, and dimension tables that are each joined by a unique
// key.
#pragma once

#include "algebra/block.h"

namespace optimizer::views {

// The fact table comes first, and each dimension follows the tables that it is joined to. Dimensions are joined left,
// however the user wrote them. A tile then counts every fact row once, and so can answer queries over any part of the
// star.
using Star = Vec<BlockMember>;

struct NotAStar {
  // A table that no unique key joins. Null if the fault is instead a condition that does not equate columns of two
  // tables.
  const Table* unjoined = nullptr;
};

// Arranges the tables of a join as a star, choosing as the fact table one from which all others can be reached.
std::variant<Star, NotAStar> find_star(Builder& build, const Block& join);

// The test that the left join has found a match in this dimension.
ScalarRef has_row(Builder& build, const BlockMember& dimension);

}  // namespace optimizer::views
