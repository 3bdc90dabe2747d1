#include "pg/batch/heap_columns.h"

namespace pg::batch {
namespace {

using DeformStep = HeapColumns::Step;
constexpr int attributes_per_mask = 64;

std::uintptr_t aligned(std::uintptr_t place, std::uintptr_t alignment) { return (place + alignment - 1) & -alignment; }

// The bits of the attributes from `first` on that the tuple has a value for.
inline std::uint64_t presence(HeapTupleHeader tuple, int first) {
  const int count = std::clamp(static_cast<int>(HeapTupleHeaderGetNatts(tuple)) - first, 0, attributes_per_mask);
  const std::uint64_t stored = count == attributes_per_mask ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
  if ((tuple->t_infomask & HEAP_HASNULL) == 0) return stored;
  std::uint64_t bits = 0;
  for (int bit = 0; bit < count; bit += 8) bits |= std::uint64_t{tuple->t_bits[(first + bit) / 8]} << bit;
  return bits & stored;
}

// `read` turns the address of a value into its word.
template <class Read>
void read_fixed(const DeformStep& step, Selection rows, const std::uint64_t* present, std::uintptr_t* places,
                Read read) {
  static const Word nothing = 0;
  const int bit = step.attribute % attributes_per_mask;
  const std::uintptr_t length = step.length;
  const std::uintptr_t alignment = step.alignment;
  const Vector out = step.out;
  for (const RowIndex row : rows) {
    const std::uintptr_t is_present = present[row] >> bit & 1;
    const std::uintptr_t place = places[row];
    const std::uintptr_t value = aligned(place, alignment);
    places[row] = place + ((value + length - place) & -is_present);
    const std::uintptr_t readable =
        (value & -is_present) | (reinterpret_cast<std::uintptr_t>(&nothing) & (is_present - 1));
    out.set(row, read(readable), static_cast<Tag>(is_present ^ 1));
  }
}

template <class Integer>
constexpr auto load = [](std::uintptr_t address) -> Word { return *reinterpret_cast<const Integer*>(address); };

template <bool is_wanted>
void read_variable(const DeformStep& step, Selection rows, const std::uint64_t* present, std::uintptr_t* places) {
  const int bit = step.attribute % attributes_per_mask;
  const std::uintptr_t alignment = step.alignment;
  const Vector out = step.out;
  for (const RowIndex row : rows) {
    if ((present[row] >> bit & 1) == 0) {
      if (is_wanted) out.tags[row] = null_tag;
      continue;
    }
    // A value with a one-byte header is not aligned. Padding is zeros, which no such header is.
    const auto* value = reinterpret_cast<const char*>(places[row]);
    if (VARATT_IS_1B(value) && !VARATT_IS_1B_E(value)) [[likely]] {
      places[row] += VARSIZE_1B(value);
    } else {
      if (!VARATT_NOT_PAD_BYTE(value)) value = reinterpret_cast<const char*>(aligned(places[row], alignment));
      places[row] = reinterpret_cast<std::uintptr_t>(value) + VARSIZE_ANY(value);
    }
    if (is_wanted) out.set(row, reinterpret_cast<Word>(value));
  }
}

FOR_EACH_PROCESSOR void deform(const DeformStep& step, Selection rows, const HeapTupleHeader* tuples,
                               std::uint64_t* present, std::uintptr_t* places) {
  if (step.attribute % attributes_per_mask == 0) {
    const int first = step.attribute;
    for (const RowIndex row : rows) {
      present[row] = presence(tuples[row], first);
      if (first == 0) places[row] = reinterpret_cast<std::uintptr_t>(tuples[row]) + tuples[row]->t_hoff;
    }
  }
  const bool is_wanted = step.out.values != nullptr;
  if (step.length < 0)
    return is_wanted ? read_variable<true>(step, rows, present, places)
                     : read_variable<false>(step, rows, present, places);
  if (!is_wanted) {
    const std::uint64_t run = ~std::uint64_t{0} >> (attributes_per_mask - step.count)
                                                       << step.attribute % attributes_per_mask;
    for_independent_rows(rows, [=, length = step.length, alignment = step.alignment](int row) {
      const std::uintptr_t count = std::popcount(present[row] & run);
      places[row] = aligned(places[row], count == 0 ? 1 : alignment) + count * length;
    });
    return;
  }
  switch (step.by_value ? step.length : 0) {
    case 1: return read_fixed(step, rows, present, places, load<std::int8_t>);
    case 2: return read_fixed(step, rows, present, places, load<std::int16_t>);
    case 4: return read_fixed(step, rows, present, places, load<std::int32_t>);
    case 8: return read_fixed(step, rows, present, places, load<std::int64_t>);
    default:
      return read_fixed(step, rows, present, places, [](std::uintptr_t address) { return static_cast<Word>(address); });
  }
}

// Whether `next` is one more unwanted attribute of the run `last`.
bool continues_run(const DeformStep& last, const DeformStep& next) {
  return last.out.values == nullptr && next.out.values == nullptr && next.length > 0 && next.length == last.length &&
         next.alignment == last.alignment && next.length % next.alignment == 0 &&
         next.attribute % attributes_per_mask != 0;
}

}  // namespace

HeapColumns::HeapColumns(TupleDesc description, const List* vars, int capacity)
    : step_of_(new_span<std::size_t>(description->natts)),
      tuples_(new_array<HeapTupleHeader>(capacity)),
      places_(new_array<std::uintptr_t>(capacity)),
      present_(new_array<std::uint64_t>(capacity)) {
  Bitmapset* wanted = nullptr;
  for (const Var* var : each<Var>(vars)) wanted = bms_add_member(wanted, var->varattno - 1);
  Step* steps = new_array<Step>(description->natts);
  std::size_t count = 0;
  for (int i = 0; i <= bms_prev_member(wanted, -1); ++i) {
    const auto* attribute = TupleDescAttr(description, i);
    if (attribute->attlen < -1) elog(ERROR, "a batch scan cannot read a column of C strings");
    Step step{i, 1, attribute->attlen, att_align_nominal(1, attribute->attalign), attribute->attbyval};
    if (bms_is_member(i, wanted)) {
      step.out = new_vector(capacity);
      bool is_null = false;
      const Datum missing = getmissingattr(description, i + 1, &is_null);
      if (!is_null) step.missing = step.by_value ? ValueType{attribute->attlen}.word(missing) : missing;
    }
    if (count > 0 && continues_run(steps[count - 1], step)) {
      ++steps[count - 1].count;
    } else {
      steps[count++] = step;
    }
    step_of_[i] = count - 1;
  }
  steps_ = {steps, count};
}

void HeapColumns::take(const Step& step, Selection rows) {
  deform(step, rows, tuples_, present_, places_);
  if (!step.missing) return;
  for (const RowIndex row : rows) {
    if (static_cast<int>(HeapTupleHeaderGetNatts(tuples_[row])) <= step.attribute)
      step.out.set(row, static_cast<Word>(*step.missing));
  }
}

Vector HeapColumns::column(const Var* var, Selection rows) {
  const std::size_t wanted = step_of_[var->varattno - 1];
  for (; steps_taken_ <= wanted; ++steps_taken_) take(steps_[steps_taken_], rows);
  return steps_[wanted].out;
}

}  // namespace pg::batch
