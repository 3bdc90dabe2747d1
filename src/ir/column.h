// A column is a query-wide id, never a position, so no rewrite has to renumber anything.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "base/arena.h"

namespace optimizer {

using ObjectId = std::uint32_t;  // The server's Oid.

// A type with its modifier and collation. The catalog interns these.
struct Type {
  ObjectId id = 0;
  std::int32_t modifier = -1;
  ObjectId collation = 0;
  // The B-tree operator family of the type's default `=` and `<`, or zero if the type cannot be sorted. Keys,
  // equivalence classes, grouping and sort orders always mean this family under this collation: the type's "own"
  // equality and order.
  ObjectId family = 0;
  bool hashable = false;
  bool equal_is_identical = false;  // Equal values are indistinguishable. Not so for numeric: 1.0 = 1.00.
  int width = 4;
  bool is_anonymous_record = false;  // A `record`, whose fields are known only from the expression that made it.
  // Whether comparing two values may raise an error although the type has a family. An anonymous record may hold a
  // `json`, and a text may have no collation.
  bool may_fail_to_compare = false;

  // Whether a rewrite may add a sort or a grouping on this type that the query does not ask for.
  bool is_safe_to_sort() const { return family != 0 && !may_fail_to_compare; }
};

enum class ColumnId : std::uint32_t {};
constexpr std::uint32_t number(ColumnId column) { return static_cast<std::uint32_t>(column); }

struct Column {
  const Type* type;
  const char* name;
  const char* qualifier = nullptr;  // The alias of its table, if it has one.
  int width = 0;                    // Average bytes.
};

// A bitmap of columns, used as a plain value. The first 256 ids are held inline. The rest are in an immutable array, so
// that copying a set copies only a pointer to that array.
class ColumnSet {
 public:
  ColumnSet() = default;
  ColumnSet(std::initializer_list<ColumnId> columns) : ColumnSet(Span<ColumnId>(columns)) {}
  explicit ColumnSet(Span<ColumnId> columns);

  bool contains(ColumnId column) const { return (word(number(column) / 64) >> (number(column) % 64) & 1) != 0; }
  bool empty() const { return (low_[0] | low_[1] | low_[2] | low_[3]) == 0 && high_.empty(); }
  std::size_t size() const;
  ColumnId first() const { return *begin(); }

  bool intersects(const ColumnSet& other) const {
    return any(other, [](Word a, Word b) { return a & b; });
  }
  bool is_subset_of(const ColumnSet& other) const {
    return !any(other, [](Word a, Word b) { return a & ~b; });
  }
  ColumnSet operator|(const ColumnSet& other) const {
    return combine(other, [](Word a, Word b) { return a | b; });
  }
  ColumnSet operator&(const ColumnSet& other) const {
    return combine(other, [](Word a, Word b) { return a & b; });
  }
  ColumnSet operator-(const ColumnSet& other) const {
    return combine(other, [](Word a, Word b) { return a & ~b; });
  }
  ColumnSet& operator|=(const ColumnSet& other) { return *this = *this | other; }
  void add(ColumnId column) {
    if (number(column) >= 64 * low_words) {
      *this |= ColumnSet{column};
    } else {
      low_[number(column) / 64] |= Word{1} << (number(column) % 64);
    }
  }
  bool operator==(const ColumnSet&) const = default;
  friend std::size_t hash_value(const ColumnSet& set);

  class Iterator {
   public:
    Iterator(const ColumnSet* set, std::size_t index) : set_(set), index_(index), bits_(set->word(index)) { settle(); }
    ColumnId operator*() const { return ColumnId(64 * index_ + std::countr_zero(bits_)); }
    Iterator& operator++() {
      bits_ &= bits_ - 1;
      settle();
      return *this;
    }
    bool operator==(std::default_sentinel_t) const { return bits_ == 0; }

   private:
    void settle() {
      while (bits_ == 0 && index_ + 1 < set_->word_count()) bits_ = set_->word(++index_);
    }
    const ColumnSet* set_;
    std::size_t index_;
    std::uint64_t bits_;
  };
  Iterator begin() const { return {this, 0}; }
  std::default_sentinel_t end() const { return {}; }
  Vec<ColumnId> list() const;

 private:
  using Word = std::uint64_t;
  using WordOperation = Word (*)(Word, Word);
  static constexpr std::size_t low_words = 4;

  std::size_t word_count() const { return low_words + high_.size(); }
  Word word(std::size_t index) const {
    if (index < low_words) return low_[index];
    return index < word_count() ? high_[index - low_words] : 0;
  }
  template <class F>
  bool any(const ColumnSet& other, F f) const {
    Word found = 0;
    for (std::size_t i = 0; i < low_words; ++i) found |= f(low_[i], other.low_[i]);
    for (std::size_t i = low_words; found == 0 && i < word_count(); ++i) found = f(word(i), other.word(i));
    return found != 0;
  }
  template <class F>
  ColumnSet combine(const ColumnSet& other, F f) const {
    ColumnSet result;
    for (std::size_t i = 0; i < low_words; ++i) result.low_[i] = f(low_[i], other.low_[i]);
    if (!high_.empty() || !other.high_.empty()) result.high_ = combine_high(other, f);
    return result;
  }
  Span<Word> combine_high(const ColumnSet& other, WordOperation f) const;

  std::array<Word, low_words> low_{};
  Span<Word> high_;  // Never ends in a zero word, so equal sets have equal arrays.
};

// A column and direction to sort by.
struct SortKey {
  ColumnId column;
  bool descending = false;
  bool nulls_first = false;
  ObjectId custom_operator = 0;  // From ORDER BY ... USING; zero for the type's own order.
  bool operator==(const SortKey&) const = default;
};

ColumnSet columns_of(Span<SortKey> order);

}  // namespace optimizer
