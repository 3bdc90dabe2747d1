// Counts groups in a sample of a star's rows. The statistics of single columns cannot tell that a city determines its
// state, or that only five years of a long calendar have any sales.
#pragma once

#include <bitset>

#include "base/arena.h"

namespace optimizer::views {

// Of a lattice's attributes, by position.
using AttributeSet = std::bitset<256>;

struct Sample {
  double all_rows = 0;
  std::size_t rows = 0;
  Vec<Vec<std::uint32_t>> hashes;  // For each attribute, of its value in each row.
  Vec<double> widths;              // For each attribute, its average bytes.
};

class GroupCounter {
 public:
  explicit GroupCounter(const Sample& sample);

  // The attributes that every count includes, so that adding a few more is cheap.
  void start_from(const AttributeSet& attributes);

  // An estimate for all rows.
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
  Vec<Slot> slots_;  // The arena frees nothing, so one table serves all counts.
};

}  // namespace optimizer::views
