#include "batch/kernels.h"

#include <bit>
#include <cmath>
#include <functional>

namespace optimizer::batch {
namespace {

// Calls `use` with a function object for the test, so that its loop is compiled once for each.
template <class Use>
void with_test(Test test, Use use) {
  switch (test) {
    case Test::less: return use(std::less<>());
    case Test::less_or_equal: return use(std::less_equal<>());
    case Test::equal: return use(std::equal_to<>());
    case Test::greater_or_equal: return use(std::greater_equal<>());
    case Test::greater: return use(std::greater<>());
    case Test::not_equal: return use(std::not_equal_to<>());
  }
}

// Likewise for arithmetic. The function object returns whether the result overflows.
template <class Use>
void with_operation(Arithmetic operation, Use use) {
  switch (operation) {
    case Arithmetic::add: return use([](Word a, Word b, Word* out) { return __builtin_add_overflow(a, b, out); });
    case Arithmetic::subtract: return use([](Word a, Word b, Word* out) { return __builtin_sub_overflow(a, b, out); });
    case Arithmetic::multiply: return use([](Word a, Word b, Word* out) { return __builtin_mul_overflow(a, b, out); });
  }
}

// Calls `step(row, x, y, x's scale, y's scale)` for each row that has two scaled integers. A row is left over if it has
// another value, or if `step` returns false.
template <class Step>
void for_decimal_pairs(Vector a, Vector b, Selection rows, Vector out, RowList& leftover, Step step) {
  for (const RowIndex row : rows) {
    const Tag x = a.tags[row];
    const Tag y = b.tags[row];
    if (is_decimal(x) && is_decimal(y)) [[likely]] {
      if (!step(row, a.values[row], b.values[row], scale_of(x), scale_of(y))) leftover.add(row);
    } else if (x == null_tag || y == null_tag) {
      out.tags[row] = null_tag;
    } else {
      leftover.add(row);
    }
  }
}

// Brings two scaled integers to the larger of their scales. Returns false if that overflows.
bool align_scales(Word& x, Word& y, int x_scale, int y_scale) {
  if (x_scale == y_scale) return true;
  return x_scale < y_scale ? !__builtin_mul_overflow(x, powers_of_ten[y_scale - x_scale], &x)
                           : !__builtin_mul_overflow(y, powers_of_ten[x_scale - y_scale], &y);
}

// A word that sorts as the float does.
Word float_rank(Word bits) {
  constexpr Word infinity = Word{0x7FF} << 52;
  const Word magnitude = bits & INT64_MAX;
  return magnitude > infinity ? infinity + 1 : bits < 0 ? -magnitude : magnitude;
}

}  // namespace

FOR_EACH_PROCESSOR void compare_words(Test test, Vector a, Vector b, Selection rows, Vector out) {
  with_test(test, [=](auto holds) {
    for_independent_rows(
        rows, [=](int row) { out.set(row, holds(a.values[row], b.values[row]), a.tags[row] | b.tags[row]); });
  });
}

FOR_EACH_PROCESSOR void compare_floats(Test test, Vector a, Vector b, Selection rows, Vector out) {
  with_test(test, [=](auto holds) {
    for_independent_rows(rows, [=](int row) {
      out.set(row, holds(float_rank(a.values[row]), float_rank(b.values[row])), a.tags[row] | b.tags[row]);
    });
  });
}

void compare_decimals(Test test, Vector a, Vector b, Selection rows, Vector out, RowList& leftover) {
  with_test(test, [&](auto holds) {
    for_decimal_pairs(a, b, rows, out, leftover, [=](int row, Word x, Word y, int x_scale, int y_scale) {
      if (!align_scales(x, y, x_scale, y_scale)) return false;
      out.set(row, holds(x, y));
      return true;
    });
  });
}

void compute_integers(Arithmetic operation, int bytes, Vector a, Vector b, Selection rows, Vector out,
                      RowList& leftover) {
  const int spare_bits = 64 - 8 * bytes;
  with_operation(operation, [&](auto overflows) {
    leftover.keep_if(rows, [=](int row) {
      Word result = 0;
      const bool fails =
          overflows(a.values[row], b.values[row], &result) | (result << spare_bits >> spare_bits != result);
      const Tag tag = a.tags[row] | b.tags[row];
      out.set(row, result, tag);
      return fails & (tag == plain_tag);
    });
  });
}

void compute_floats(Arithmetic operation, Vector a, Vector b, Selection rows, Vector out, RowList& leftover) {
  const bool multiplies = operation == Arithmetic::multiply;
  leftover.keep_if(rows, [=](int row) {
    const auto x = std::bit_cast<double>(a.values[row]);
    const auto y = std::bit_cast<double>(b.values[row]);
    const double result = multiplies ? x * y : operation == Arithmetic::add ? x + y : x - y;
    const Tag tag = a.tags[row] | b.tags[row];
    out.set(row, std::bit_cast<Word>(result), tag);
    const bool underflows = multiplies & (result == 0) & (x != 0) & (y != 0);
    return (std::isinf(result) | underflows) & (tag == plain_tag);
  });
}

void compute_decimals(Arithmetic operation, Vector a, Vector b, Selection rows, Vector out, RowList& leftover) {
  const bool multiplies = operation == Arithmetic::multiply;
  with_operation(operation, [&](auto overflows) {
    for_decimal_pairs(a, b, rows, out, leftover, [=](int row, Word x, Word y, int x_scale, int y_scale) {
      const int scale = multiplies ? x_scale + y_scale : std::max(x_scale, y_scale);
      Word result = 0;
      if (!(multiplies ? scale <= largest_scale : align_scales(x, y, x_scale, y_scale)) || overflows(x, y, &result))
        return false;
      out.set(row, result, decimal_tag(scale));
      return true;
    });
  });
}

FOR_EACH_PROCESSOR void integers_to_decimals(Vector in, Selection rows, Vector out) {
  for_independent_rows(rows,
                       [=](int row) { out.set(row, in.values[row], in.is_null(row) ? null_tag : decimal_tag(0)); });
}

void find_words(std::span<const Word> list, ListTest test, Vector in, Selection rows, Vector out) {
  for (const RowIndex row : rows) {
    // A binary search whose branches do not depend on the value.
    const Word value = in.values[row];
    const Word* first = list.data();
    for (std::size_t length = list.size(); length > 1; length -= length / 2)
      first += first[length / 2] <= value ? length / 2 : 0;
    test.set(out, row, *first == value);
    out.tags[row] |= in.tags[row];
  }
}

}  // namespace optimizer::batch
