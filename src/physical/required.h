// What a parent asks of the plan for one of its inputs, and what such a plan costs.
#pragma once

#include "ir/column.h"

namespace optimizer {

// In the server's units.
struct Cost {
  double startup = 0;
  double total = 0;

  // Of reading this fraction of the rows.
  double at(double fraction) const { return startup + fraction * (total - startup); }
};

// Nothing in the executor repartitions rows, so there are only these.
enum class Distribution : std::uint8_t {
  single,      // All rows, in the leader.
  replicated,  // All rows, in each process below a Gather.
  partial,     // An arbitrary share of the rows in each process below a Gather.
};

struct Required {
  Span<SortKey> order;
  Distribution distribution = Distribution::single;
  int workers = 0;  // For a share.

  // How the plan will be used. Together these reduce its cost to one number, so that branch and bound stays sound
  // under LIMIT and EXISTS, and inside nested loops. Both are rounded, to keep a group's requests few.
  float fraction = 1;    // Of its rows that will be read.
  float loops = 1;       // Times that it will run. Its cost is the average, as later runs find their pages cached.
  bool bounded = false;  // A Limit will tell a Sort how many rows to keep.

  bool operator==(const Required&) const = default;

  Required ordered_by(Span<SortKey> keys) const {
    Required result = *this;
    result.order = keys;
    result.bounded = false;
    return result;
  }
  Required unordered() const { return ordered_by({}); }
  Required read_whole() const {
    Required result = *this;
    result.fraction = 1;
    result.bounded = false;
    return result;
  }
  // For an input that each process needs all of.
  Required all_rows() const {
    Required result = unordered().read_whole();
    if (distribution == Distribution::partial) result.distribution = Distribution::replicated;
    result.workers = 0;
    return result;
  }
};

float round_fraction(double fraction);
float round_loops(double loops);

}  // namespace optimizer
