#include "pg/batch/partial_sums.h"

#include <boost/endian/conversion.hpp>

extern "C" {
#include "utils/array.h"
}

namespace pg::batch {
namespace {

// A serialized state is big-endian. It has the count; the total's number of digits, weight, sign and scale; and its
// digits. For `numeric` there follow the largest scale, the number of values with it, and the numbers of NaNs and of
// each infinity.
constexpr std::size_t head_bytes = sizeof(int64) + 4 * sizeof(int32);
constexpr std::size_t tail_bytes = sizeof(int32) + 4 * sizeof(int64);
constexpr int32 negative_sign = 0x4000;

template <class Integer>
void put(char*& place, Integer value) {
  boost::endian::native_to_big_inplace(value);
  memcpy(std::exchange(place, place + sizeof value), &value, sizeof value);
}

template <class Integer>
Integer take(const char*& place) {
  Integer value = 0;
  memcpy(&value, std::exchange(place, place + sizeof value), sizeof value);
  return boost::endian::big_to_native(value);
}

Datum serialize(const Sum& sum, bool has_tail) {
  const Digits total = to_digits({sum.total, sum.scale});
  const std::size_t bytes = VARHDRSZ + head_bytes + total.count * sizeof(int16) + (has_tail ? tail_bytes : 0);
  auto* state = static_cast<char*>(palloc0(bytes));
  SET_VARSIZE(state, bytes);
  char* place = VARDATA(state);
  put<int64>(place, sum.count);
  for (const int32 field : {total.count, total.weight, total.is_negative ? negative_sign : 0, total.scale})
    put(place, field);
  for (int i = 0; i < total.count; ++i) put(place, total.digits[i]);
  if (has_tail) {
    put<int32>(place, sum.scale);
    put<int64>(place, sum.count);  // Only a window's inverse transition reads this.
  }
  return PointerGetDatum(state);
}

bool add_serialized(std::string_view state, bool has_tail, Sum& sum) {
  const char* place = state.data();
  const auto count = take<int64>(place);
  Digits total;
  total.count = take<int32>(place);
  total.weight = take<int32>(place);
  total.is_negative = take<int32>(place) == negative_sign;
  total.scale = take<int32>(place);
  if (total.count > Digits::capacity) return false;
  for (int i = 0; i < total.count; ++i) total.digits[i] = take<int16>(place);
  const std::string_view not_finite = state.substr(state.size() - 3 * sizeof(int64));
  if (has_tail && not_finite.find_first_not_of('\0') != not_finite.npos) return false;
  const std::optional<Decimal> part = from_digits(total);
  return part && sum.add(*part, count);
}

}  // namespace

Datum write_partial_sum(SumFormat format, const Sum& sum) {
  if (format == SumFormat::total) return Int64GetDatum(static_cast<int64>(sum.total));
  if (format != SumFormat::count_and_total) return serialize(sum, format == SumFormat::of_numerics);
  Datum pair[] = {Int64GetDatum(sum.count), Int64GetDatum(static_cast<int64>(sum.total))};
  return PointerGetDatum(construct_array(pair, 2, INT8OID, sizeof(int64), /*elmbyval=*/true, TYPALIGN_DOUBLE));
}

bool add_partial_sum(SumFormat format, Datum partial, Sum& sum) {
  if (format == SumFormat::total) return sum.add({DatumGetInt64(partial), 0}, 1);
  if (format == SumFormat::count_and_total) {
    ArrayType* array = DatumGetArrayTypeP(partial);
    const auto* pair = reinterpret_cast<const int64*>(ARR_DATA_PTR(array));
    return sum.add({pair[1], 0}, pair[0]);
  }
  return with_bytes(static_cast<Word>(partial), Bytes::of_text, [&](std::string_view state) {
    return add_serialized(state, format == SumFormat::of_numerics, sum);
  });
}

}  // namespace pg::batch
