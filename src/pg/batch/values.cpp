#include "pg/batch/values.h"

extern "C" {
#include "utils/datum.h"
}

namespace pg::batch {
namespace {

inline bool decode(Word& value, Tag& tag) {
  const auto* stored = reinterpret_cast<const varlena*>(value);
  if (VARATT_IS_1B(stored)) [[likely]] {
    return !VARATT_IS_EXTERNAL(stored) &&
           decode_numeric(VARDATA_SHORT(stored), VARSIZE_SHORT(stored) - VARHDRSZ_SHORT, value, tag);
  }
  return !VARATT_IS_COMPRESSED(stored) && decode_numeric(VARDATA(stored), VARSIZE(stored) - VARHDRSZ, value, tag);
}

}  // namespace

Vector new_vector(int rows, MemoryContext memory) {
  auto* values = static_cast<Word*>(MemoryContextAllocZero(memory, rows * sizeof(Word)));
  return {values, static_cast<Tag*>(MemoryContextAllocZero(memory, rows))};
}

ValueType ValueType::of(Oid type) {
  ValueType found;
  get_typlenbyval(type, &found.length, &found.by_value);
  found.is_numeric = type == NUMERICOID;
  return found;
}

void ValueType::retain(Word& value, Tag& tag, MemoryContext memory) const {
  if (tag != plain_tag || (is_numeric && decode(value, tag))) return;
  value = in_context(memory, [&] { return static_cast<Word>(datumCopy(static_cast<Datum>(value), false, length)); });
}

void ValueType::store(Vector in, Selection rows, const RowStore& store, int column, const Entry* entries,
                      MemoryContext memory) const {
  store.scatter(column, in, rows, entries);
  if (by_value) return;
  for (const RowIndex row : rows) retain(entries[row][column], store.tags(entries[row])[column], memory);
}

bool is_word_type(Oid type) {
  return ir::contains(Span<Oid>{BOOLOID, INT2OID, INT4OID, INT8OID, DATEOID, TIMEOID, TIMESTAMPOID, TIMESTAMPTZOID},
                      type);
}

FOR_EACH_PROCESSOR void decode_numerics(Vector numerics, Selection rows) {
  for (const RowIndex row : rows) {
    if (numerics.tags[row] == plain_tag) decode(numerics.values[row], numerics.tags[row]);
  }
}

Datum make_numeric(Decimal number, bool is_packed) {
  char* numeric = static_cast<char*>(palloc(VARHDRSZ + stored::most_bytes));
  if (is_packed) {
    SET_VARSIZE_SHORT(numeric, VARHDRSZ_SHORT + encode_numeric(number, numeric + VARHDRSZ_SHORT));
  } else {
    SET_VARSIZE(numeric, VARHDRSZ + encode_numeric(number, numeric + VARHDRSZ));
  }
  return PointerGetDatum(numeric);
}

}  // namespace pg::batch
