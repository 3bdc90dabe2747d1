// Comparisons and arithmetic over vectors. A null operand gives a null result.
//
// A kernel that takes `leftover` lists there the rows that it cannot compute exactly, such as those that overflow. The
// caller gives them to the server's own function, which returns the value or raises the error.
#pragma once

#include "batch/decimal.h"

namespace optimizer::batch {

enum class Test : std::uint8_t { less, less_or_equal, equal, greater_or_equal, greater, not_equal };
enum class Arithmetic : std::uint8_t { add, subtract, multiply };

// For values that compare as their words do: integers, dates, timestamps and booleans.
void compare_words(Test test, Vector a, Vector b, Selection rows, Vector out);
// For `double precision`. As in the server, a NaN equals itself and is greater than any other value.
void compare_floats(Test test, Vector a, Vector b, Selection rows, Vector out);
void compare_decimals(Test test, Vector a, Vector b, Selection rows, Vector out, RowList& leftover);

// The result must fit in an integer of `bytes` bytes.
void compute_integers(Arithmetic operation, int bytes, Vector a, Vector b, Selection rows, Vector out,
                      RowList& leftover);
void compute_floats(Arithmetic operation, Vector a, Vector b, Selection rows, Vector out, RowList& leftover);
// A sum or a difference has the larger of its operands' scales, and a product their sum.
void compute_decimals(Arithmetic operation, Vector a, Vector b, Selection rows, Vector out, RowList& leftover);
void integers_to_decimals(Vector in, Selection rows, Vector out);

// The results of `x IN (list)` or `x NOT IN (list)`, for an x that is not null.
struct ListTest {
  bool is_negated = false;
  bool has_null = false;  // In the list.

  void set(Vector out, int row, bool is_found) const {
    out.set(row, is_found != is_negated, has_null && !is_found ? null_tag : plain_tag);
  }
};

// `list` must be sorted, and must not be empty.
void find_words(std::span<const Word> list, ListTest test, Vector in, Selection rows, Vector out);

}  // namespace optimizer::batch
