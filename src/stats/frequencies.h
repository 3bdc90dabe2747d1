// How a column's rows are spread over its values: the common values, and a histogram of the rest.
#pragma once

#include <optional>

#include "ir/column.h"

namespace optimizer {

struct Value {
  double position;       // A number or a time as itself, and anything else as a hash. Equal values have the same.
  std::uintptr_t datum;  // For the server.
};

struct Frequencies {
  struct Common {
    Value value;
    double frequency;  // Of all rows.
  };

  const Type* type;
  bool is_ordered = false;  // Whether positions sort as the values do.
  Vec<Common> common;       // By position.
  Vec<Value> bounds;        // Ascending, with as many of the remaining rows between each two.
  double rest = 0;          // The share of rows that are neither null nor common.

  // Null for a value that is not common.
  const Common* find(double position) const;

  // How much more often two rows agree than they would if `distinct` values were equally likely.
  double skew(double distinct) const;

  struct Range {
    double low;
    double high;
  };
  // Nothing unless enough is known of where the values begin and end.
  std::optional<Range> range() const;
  double fraction_within(Range range) const;  // Of the rows that are not null.

  // Makes the shares add up again once a filter has dropped some rows. `nulls` is the share that those have kept.
  void rescale(double nulls);
};

}  // namespace optimizer
