// Picks tiles greedily by benefit per byte (Harinarayan, Rajaraman and Ullman, "Implementing Data Cubes Efficiently",
// 1996). A demand costs the rows of the smallest tile that answers it, or else those of the fact table; a tile's
// benefit is what it takes off the weighted sum of those costs.
//
// A star of 80 columns has too many groupings to list, so each round climbs to its tile instead: from the dearest
// demand, by whichever attributes give the best ratio.
#pragma once

#include "views/lattice.h"

namespace optimizer::views {

struct Tile {
  AttributeSet attributes;
  double rows = 0;
  double bytes = 0;
  double benefit = 0;  // As a share of the cost of all demands without tiles.
};

Vec<Tile> choose_tiles(const Lattice& lattice, const Sample& sample, double budget);

}  // namespace optimizer::views
