// Converts between scaled integers and the server's `numeric`, which is a sequence of base-10000 digits.
#pragma once

#include <cstring>
#include <optional>

#include "batch/vector.h"

namespace optimizer::batch {

// The server's allocator aligns to 8 bytes only.
using Int128 __attribute__((aligned(8))) = __int128;

// The largest display scale of a scaled integer. Ten to this power is the last that fits in a word.
constexpr int largest_scale = 18;
constexpr auto powers_of_ten = [] {
  std::array<Word, largest_scale + 1> powers{1};
  for (int i = 1; i <= largest_scale; ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

// The number `value` divided by 10 to the power of `scale`.
struct Decimal {
  Int128 value;
  int scale;
};

// A finite `numeric`. Its value is the sum of `digits[i]` times 10000 to the power of `weight - i`.
struct Digits {
  static constexpr int capacity = 11;  // For any Decimal.

  bool is_negative = false;
  int weight = 0;
  int scale = 0;
  int count = 0;
  std::int16_t digits[capacity];
};

// The digits of a number, without leading or trailing zeros.
Digits to_digits(Decimal number);
// Nothing if the scale is above `largest_scale`, or the number has more than 36 decimal digits.
std::optional<Decimal> from_digits(const Digits& number);

// The stored form of a `numeric`, after its length: a 16-bit header and then the digits. Data files keep this format
// from one version of the server to the next.
namespace stored {
constexpr std::size_t most_bytes = 2 + 2 * Digits::capacity;
constexpr unsigned format_mask = 0xC000;
constexpr unsigned short_format = 0x8000;  // The others are for NaN, the infinities and extreme exponents.
constexpr unsigned negative_bit = 0x2000;
constexpr unsigned scale_shift = 7;  // Six bits of scale, above seven of signed weight.

inline unsigned half_word(const char* bytes, int index) {
  std::uint16_t half = 0;
  std::memcpy(&half, bytes + 2 * index, sizeof half);
  return half;
}

// What each of up to three digits is worth, by the power of 10000 of the first (from -1 on) and by their number.
constexpr auto digit_factors = [] {
  std::array<std::array<std::array<std::uint64_t, 4>, 4>, 5> factors{};
  for (int power = 0; power <= 3; ++power) {
    for (int count = 1; count <= std::min(3, power + 1); ++count) {
      for (int i = 0; i < count; ++i) factors[power + 1][count][i] = powers_of_ten[4 * (power - i)];
    }
  }
  return factors;
}();

bool decode_long(const char* bytes, int count, Digits number, Word& value);
}  // namespace stored

// Writes the stored form, and returns its size.
std::size_t encode_numeric(Decimal number, char* bytes);

// Turns a stored `numeric` into a scaled integer. Returns false and changes nothing if it does not fit in one.
inline bool decode_numeric(const char* bytes, std::size_t size, Word& value, Tag& tag) {
  const unsigned header = stored::half_word(bytes, 0);
  const int scale = static_cast<int>(header >> stored::scale_shift & 0x3F);
  if ((header & stored::format_mask) != stored::short_format || scale > largest_scale) return false;
  const int weight = static_cast<int>(header & 0x3F) - static_cast<int>(header & 0x40);
  const int count = static_cast<int>(size / 2) - 1;
  const bool is_negative = (header & stored::negative_bit) != 0;

  // Most values have up to three digits, and are converted without a branch on how many.
  const int fraction_digits = (scale + 3) / 4;
  const int first_power = weight + fraction_digits;
  if (count > 3 || first_power > 3 || first_power < count - 1) {
    if (!stored::decode_long(bytes, count, {is_negative, weight, scale}, value)) return false;
  } else {
    const auto& factors = stored::digit_factors[first_power + 1][count];
    std::uint64_t sum = stored::half_word(bytes, std::min(1, count)) * factors[0] +
                        stored::half_word(bytes, std::min(2, count)) * factors[1] +
                        stored::half_word(bytes, count) * factors[2];
    const int padding = 4 * fraction_digits - scale;
    sum = padding == 2 ? sum / 100 : padding == 0 ? sum : padding == 1 ? sum / 10 : sum / 1000;
    value = is_negative ? -static_cast<Word>(sum) : static_cast<Word>(sum);
  }
  tag = decimal_tag(scale);
  return true;
}

}  // namespace optimizer::batch
