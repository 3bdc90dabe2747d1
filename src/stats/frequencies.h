// The distribution of a column's values: the most common values, and an equi-depth histogram of the rest.
#pragma once

#include <optional>

#include "base/cost_parameters.h"
#include "ir/column.h"

namespace optimizer {

// A value from the statistics, in a form that the core can compare without knowing its type.
struct Value {
  double position;       // The magnitude of a number or a time, or else a hash. Equal values have equal positions.
  std::uintptr_t datum;  // The value itself, which only the server can read.
};

struct Frequencies {
  struct Common {
    Value value;
    double frequency;  // The fraction of all rows that have this value.
  };

  const Type* type;
  bool is_ordered = false;  // Whether positions sort as the values do.
  Vec<Common> common;       // Sorted by position.
  Vec<Value> bounds;        // The histogram's bucket bounds, ascending.
  double rest = 0;          // The fraction of rows that are neither null nor common.

  // The common value at this position, or null if there is none.
  const Common* find(double position) const;

  // How many times more likely two random rows are to be equal than if all `distinct` values were equally frequent.
  double skew(double distinct) const;

  // Whether the common values account for nearly all rows that are not null.
  bool lists_all_values(const CostParameters::Columns& parameters) const {
    return rest < parameters.negligible_rest && !common.empty();
  }

  struct Range {
    double low;
    double high;
  };
  // The lowest and the highest position. Nothing if the type is not ordered, or the statistics are too sparse to tell.
  std::optional<Range> range(const CostParameters::Columns& parameters) const;
  // The fraction of the histogram that lies in the range. If the histogram is too small, the fraction of the common
  // values that do.
  double fraction_within(Range range, const CostParameters::Columns& parameters) const;

  // Scales the frequencies so that they add up to one again after a filter has reduced some. `nulls` is the frequency
  // of null after that filter, on the old scale.
  void rescale(double nulls);
};

}  // namespace optimizer
