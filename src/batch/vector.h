// Column vectors and selection vectors, the data of batch execution (Boncz, Zukowski and Nes, 2005).
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

// Compiles a function twice. The loader picks the version with wider instructions if the processor has them.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define FOR_EACH_PROCESSOR __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

namespace optimizer::batch {

// The largest batch. Its vectors together should stay in the processor's second-level cache.
constexpr int most_rows = 1024;

using Word = std::int64_t;
static_assert(sizeof(void*) == sizeof(Word), "a word must be able to hold a pointer");

// Says how to read a word.
using Tag = std::uint8_t;
// The word is the server's Datum: a pointer, or a value that is sign-extended to 64 bits.
constexpr Tag plain_tag = 0;
constexpr Tag null_tag = 1;
// The word is a `numeric` times 10 to the power of `scale`, which is the value's display scale.
constexpr Tag decimal_tag(int scale) { return static_cast<Tag>(2 + scale); }
constexpr bool is_decimal(Tag tag) { return tag >= decimal_tag(0); }
constexpr int scale_of(Tag tag) { return tag - decimal_tag(0); }

using RowIndex = std::uint16_t;
// The rows of a batch that are still wanted, in ascending order.
using Selection = std::span<const RowIndex>;

// A view of one column of a batch. Only the rows of the current selection are meaningful.
struct Vector {
  Word* values = nullptr;
  Tag* tags = nullptr;

  bool is_null(int row) const { return tags[row] == null_tag; }
  void set(int row, Word value, Tag tag = plain_tag) const {
    values[row] = value;
    tags[row] = tag;
  }
};

inline Selection first_rows(std::size_t count) {
  static constexpr auto all = [] {
    std::array<RowIndex, most_rows> rows{};
    for (int row = 0; row < most_rows; ++row) rows[row] = static_cast<RowIndex>(row);
    return rows;
  }();
  return {all.data(), count};
}

// The storage of a selection.
class RowList {
 public:
  RowList() {}  // NOLINT(modernize-use-equals-default): the rows are left uninitialised.

  operator Selection() const { return {rows_, count_}; }  // NOLINT(google-explicit-constructor)
  bool empty() const { return count_ == 0; }
  void clear() { count_ = 0; }
  void add(RowIndex row) { rows_[count_++] = row; }

  // Makes this the list of those of `rows` that pass the test, without branching on it. `rows` may be this list.
  template <class Test>
  Selection keep_if(Selection rows, Test test) {
    std::size_t count = 0;
    for (const RowIndex row : rows) {
      const bool passes = test(row);
      rows_[count] = row;
      count += passes;
    }
    count_ = count;
    return *this;
  }

 private:
  std::size_t count_ = 0;
  RowIndex rows_[most_rows];
};

// Calls `step` for each row. No row's step may read what another's writes, so that a selection without gaps can be
// processed several rows at a time.
template <class Step>
void for_independent_rows(Selection rows, Step step) {
  if (!rows.empty() && rows.back() + 1U == rows.size()) {
    const auto count = static_cast<int>(rows.size());
#pragma omp simd
    for (int row = 0; row < count; ++row) step(row);
  } else {
    for (const RowIndex row : rows) step(row);
  }
}

inline void fill(Word value, Tag tag, Selection rows, Vector out) {
  for_independent_rows(rows, [=](int row) { out.set(row, value, tag); });
}

inline void copy(Vector in, Selection rows, Vector out) {
  for (const RowIndex row : rows) out.set(row, in.values[row], in.tags[row]);
}

// Gives each row the value of row `sources[row]` of `in`.
inline void gather(Vector in, const RowIndex* sources, Selection rows, Vector out) {
  for (const RowIndex row : rows) out.set(row, in.values[sources[row]], in.tags[sources[row]]);
}

inline Selection keep_true(Vector test, Selection rows, RowList& out) {
  return out.keep_if(rows, [=](int row) { return (test.values[row] != 0) & (test.tags[row] == plain_tag); });
}

}  // namespace optimizer::batch
