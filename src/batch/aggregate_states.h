// The transition states of counts, exact sums and extremes, and the kernels that add a batch to them. A state that is
// all zeros has seen no row. Nulls are skipped.
#pragma once

#include "batch/decimal.h"
#include "batch/row_store.h"

namespace optimizer::batch {

// Where each row of a batch finds its state: in the entry of its group, at a fixed word.
template <class State>
struct States {
  const Entry* entries;
  int word;

  State& operator[](int row) const { return *reinterpret_cast<State*>(entries[row] + word); }
};

// A sum of integers or of scaled integers. Its scale is the largest of theirs, as for the server's `sum`.
struct Sum {
  Int128 total;
  std::int64_t count;
  int scale;

  // Adds the sum of `rows` values. Returns false and changes nothing if the total would come near overflowing.
  bool add(Decimal part, std::int64_t rows);
};

struct Extreme {
  Word value;
  bool has_value;
};

void count_rows(Selection rows, States<std::int64_t> counts);
void count_values(Vector in, Selection rows, States<std::int64_t> counts);
void add_counts(Vector in, Selection rows, States<std::int64_t> counts);

void sum_integers(Vector in, Selection rows, States<Sum> sums);
// Lists in `leftover` the rows that are not scaled integers, or that would make a total too large.
void sum_decimals(Vector in, Selection rows, States<Sum> sums, RowList& leftover);

// For values that compare as their words do.
void keep_extremes(bool keeps_largest, Vector in, Selection rows, States<Extreme> extremes);

}  // namespace optimizer::batch
