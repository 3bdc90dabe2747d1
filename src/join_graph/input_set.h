#pragma once

#include <bit>
#include <cstdint>
#include <iterator>

namespace optimizer {

// A bitmap of a join graph's inputs, by their positions.
class InputSet {
 public:
  static constexpr std::size_t capacity = 128;

  InputSet() = default;
  static InputSet only(std::size_t input) { return InputSet(Bits{1} << input); }
  static InputSet first_n(std::size_t count) { return InputSet(count == capacity ? ~Bits{0} : (Bits{1} << count) - 1); }

  bool empty() const { return (low_ | high_) == 0; }
  bool is_single() const { return !empty() && (bits() & (bits() - 1)) == 0; }
  std::size_t size() const { return std::popcount(low_) + std::popcount(high_); }
  std::size_t first() const { return low_ != 0 ? std::countr_zero(low_) : 64 + std::countr_zero(high_); }
  bool contains(std::size_t input) const { return intersects(only(input)); }
  bool intersects(InputSet other) const { return !(*this & other).empty(); }
  bool is_subset_of(InputSet other) const { return (*this - other).empty(); }

  InputSet operator|(InputSet other) const { return InputSet(bits() | other.bits()); }
  InputSet operator&(InputSet other) const { return InputSet(bits() & other.bits()); }
  InputSet operator-(InputSet other) const { return InputSet(bits() & ~other.bits()); }
  InputSet& operator|=(InputSet other) { return *this = *this | other; }
  bool operator==(const InputSet&) const = default;
  friend std::size_t hash_value(InputSet set) { return set.low_ ^ (set.high_ * 0x9e3779b97f4a7c15); }

  // The subset of `all` that follows this one. Starting from the empty set, it visits every subset and then returns to
  // the empty set (Vance and Maier, 1996).
  InputSet next_subset_of(InputSet all) const { return InputSet((bits() - all.bits()) & all.bits()); }

  // A set is its own iterator.
  InputSet begin() const { return *this; }
  std::default_sentinel_t end() const { return {}; }
  std::size_t operator*() const { return first(); }
  InputSet& operator++() { return *this = InputSet(bits() & (bits() - 1)); }
  bool operator==(std::default_sentinel_t) const { return empty(); }

 private:
  using Bits = unsigned __int128;
  explicit InputSet(Bits bits) : low_(bits), high_(bits >> 64) {}
  Bits bits() const { return Bits{high_} << 64 | low_; }

  std::uint64_t low_ = 0;  // Two words, as the arena aligns to eight bytes only.
  std::uint64_t high_ = 0;
};

}  // namespace optimizer
