#include "batch/decimal.h"

namespace optimizer::batch {
namespace {

constexpr int digit_base = 10000;

template <class Unsigned>
void split_into_digits(Unsigned magnitude, Digits& out) {
  std::int16_t reversed[Digits::capacity];
  int count = 0;
  if (const int partial = out.scale % 4; partial != 0) {
    const auto unit = static_cast<unsigned>(powers_of_ten[partial]);
    reversed[count++] = static_cast<std::int16_t>(magnitude % unit * powers_of_ten[4 - partial]);
    magnitude /= unit;
  }
  for (; magnitude != 0; magnitude /= digit_base) reversed[count++] = static_cast<std::int16_t>(magnitude % digit_base);
  out.weight = count - 1 - (out.scale + 3) / 4;
  const std::int16_t* last = std::find_if(reversed, reversed + count, [](int digit) { return digit != 0; });
  out.count = static_cast<int>(std::reverse_copy<const std::int16_t*>(last, reversed + count, out.digits) - out.digits);
}

}  // namespace

Digits to_digits(Decimal number) {
  Digits out;
  out.is_negative = number.value < 0;
  out.scale = number.scale;
  if (number.value == 0) return out;
  const auto magnitude = static_cast<unsigned __int128>(out.is_negative ? -number.value : number.value);
  if (magnitude <= UINT64_MAX) {
    split_into_digits(static_cast<std::uint64_t>(magnitude), out);
  } else {
    split_into_digits(magnitude, out);
  }
  return out;
}

std::optional<Decimal> from_digits(const Digits& number) {
  if (number.scale < 0 || number.scale > largest_scale) return std::nullopt;
  if (number.count == 0) return Decimal{0, number.scale};
  const int fraction_digits = (number.scale + 3) / 4;
  const int length = number.weight + 1 + fraction_digits;
  if (length > 9 || length < number.count) return std::nullopt;
  Int128 value = 0;
  for (int i = 0; i < length; ++i) value = value * digit_base + (i < number.count ? number.digits[i] : 0);
  const Word padding = powers_of_ten[4 * fraction_digits - number.scale];
  value = value <= INT64_MAX ? static_cast<Word>(value) / padding : value / padding;
  return Decimal{number.is_negative ? -value : value, number.scale};
}

bool stored::decode_long(const char* bytes, int count, Digits number, Word& value) {
  if (count > Digits::capacity) return false;
  number.count = count;
  std::memcpy(number.digits, bytes + 2, 2 * count);
  const std::optional<Decimal> wide = from_digits(number);
  if (!wide || wide->value != static_cast<Word>(wide->value)) return false;
  value = static_cast<Word>(wide->value);
  return true;
}

std::size_t encode_numeric(Decimal number, char* bytes) {
  const Digits digits = to_digits(number);
  const auto header =
      static_cast<std::uint16_t>(stored::short_format | (digits.is_negative ? stored::negative_bit : 0) |
                                 digits.scale << stored::scale_shift | (digits.weight & 0x7F));
  std::memcpy(bytes, &header, sizeof header);
  for (int i = 0; i < digits.count; ++i) std::memcpy(bytes + 2 + 2 * i, &digits.digits[i], 2);
  return 2 + 2 * digits.count;
}

}  // namespace optimizer::batch
