// Picks tiles greedily by benefit per byte (Harinarayan, Rajaraman and Ullman, "Implementing Data Cubes Efficiently",
// 1996). A demand costs the rows of the smallest tile that answers it, or else those of the fact table; a tile's
// benefit is the amount by which it lowers the weighted sum of those costs.
//
// A star of 80 columns has too many groupings to list, so each round finds its tile by hill climbing: it starts from
// the most expensive demand, and adds whichever attributes give the best benefit per byte.
#pragma once

#include "views/lattice.h"

namespace optimizer::views {

struct Tile {
  AttributeSet attributes;
  double rows = 0;
  double bytes = 0;
  double benefit = 0;  // As a fraction of the cost of all demands without any tile.
};

// The tiles in the order chosen, which together take at most `budget` bytes.
Vec<Tile> choose_tiles(const Lattice& lattice, const Sample& sample, double budget);

}  // namespace optimizer::views
