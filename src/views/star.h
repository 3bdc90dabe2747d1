// The join of a lattice: a fact table, and dimensions that are each joined by a unique key.
#pragma once

#include "views/block.h"

namespace optimizer::views {

// The fact table comes first, and each dimension after the tables that it is joined to. The dimensions are joined left,
// however the user wrote them: a tile then holds every fact once, and so can answer queries over any part of the star.
using Star = Vec<Member>;

struct NotAStar {
  const Table* unjoined = nullptr;  // Null if a condition is not an equality between columns of two tables.
};

std::variant<Star, NotAStar> find_star(Builder& build, const Block& join);

// The test that a fact has found a row of this dimension.
ScalarRef has_row(Builder& build, const Member& dimension);

}  // namespace optimizer::views
