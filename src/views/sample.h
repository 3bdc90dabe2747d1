// Estimates numbers of groups from a sample of a star's rows. Statistics on single columns would not do: they cannot
// tell that a city determines its state, or that only five years of a long calendar have any sales.
#pragma once

#include <bitset>

#include "base/arena.h"

namespace optimizer::views {

// A set of a lattice's attributes, by their positions in Lattice::attributes().
using AttributeSet = std::bitset<256>;

struct Sample {
  double all_rows = 0;             // In the whole star.
  std::size_t rows = 0;            // In the sample.
  Vec<Vec<std::uint32_t>> hashes;  // For each attribute, the hash of its value in each sampled row.
  Vec<double> widths;              // For each attribute, its average size in bytes.
};

class GroupCounter {
 public:
  explicit GroupCounter(const Sample& sample);

  // Sets the attributes that all later estimates group by. They are hashed once, so adding a few more is cheap.
  void start_from(const AttributeSet& attributes);

  // The estimated number of groups in the whole star, by the attributes of start_from() and by `more`.
  double groups_with(const AttributeSet& more);

 private:
  struct Slot {
    std::uint64_t hash = 0;
    std::uint32_t rows = 0;
  };

  void mix(Vec<std::uint64_t>& hashes, const AttributeSet& attributes) const;

  const Sample& sample_;
  Vec<std::uint64_t> base_;
  Vec<std::uint64_t> scratch_;
  Vec<Slot> slots_;  // A hash table that every estimate reuses, since the arena frees nothing.
};

}  // namespace optimizer::views
