// Converts between the server's Datums and the words of a vector.
#pragma once

#include "batch/decimal.h"
#include "batch/row_store.h"
#include "pg/server.h"

extern "C" {
#include "fmgr.h"
#include "utils/memutils.h"
#include "utils/uuid.h"
}

namespace pg::batch {

using namespace optimizer::batch;

// Constructs a T in the current memory context. Its destructor never runs.
template <class T, class... Args>
T* create(Args&&... args) {
  static_assert(alignof(T) <= MAXIMUM_ALIGNOF);
  return new (palloc(sizeof(T))) T(std::forward<Args>(args)...);
}

template <class T>
std::span<T> new_span(std::size_t count) {
  return {new_array<T>(count), count};
}

// Returns what `run` returns when it is called with `memory` as the current context.
template <class Run>
auto in_context(MemoryContext memory, Run run) {
  MemoryContext caller = MemoryContextSwitchTo(memory);
  if constexpr (std::is_void_v<decltype(run())>) {
    run();
    MemoryContextSwitchTo(caller);
  } else {
    auto result = run();
    MemoryContextSwitchTo(caller);
    return result;
  }
}

Vector new_vector(int rows, MemoryContext memory = CurrentMemoryContext);

// How the values of a type are held.
struct ValueType {
  int16 length = sizeof(Word);
  bool by_value = true;
  bool is_numeric = false;  // Whether to keep a value as a scaled integer where it fits in one.

  static ValueType of(Oid type);
  static ValueType of(const Node* expression) { return of(exprType(expression)); }

  ValueType as_datums() const { return {length, by_value, /*is_numeric=*/false}; }

  // The word of a value that is passed by value. Functions disagree on the upper bits of a shorter one.
  Word word(Datum value) const {
    const int spare_bits = 64 - 8 * length;
    return static_cast<Word>(value << spare_bits) >> spare_bits;
  }
  // Puts a value into a vector. Whatever the word points to is copied into `memory`.
  void store(Datum value, bool is_null, Vector out, int row, MemoryContext memory) const {
    out.set(row, by_value ? word(value) : static_cast<Word>(value), is_null ? null_tag : plain_tag);
    if (!by_value && !is_null) retain(out.values[row], out.tags[row], memory);
  }
  // Makes a value that is passed by reference independent of the memory that it points to.
  void retain(Word& value, Tag& tag, MemoryContext memory) const;
  // Copies a vector into a column of the stored rows `entries[row]`, and whatever it points to into `memory`.
  void store(Vector in, Selection rows, const RowStore& store, int column, const Entry* entries,
             MemoryContext memory) const;
};

// Whether the type's values are ordered as their words are.
bool is_word_type(Oid type);

// Turns each `numeric` that fits into a scaled integer, in place.
void decode_numerics(Vector numerics, Selection rows);

// A `numeric` in the current memory context. A packed one has the short header that it would have in a table.
Datum make_numeric(Decimal number, bool is_packed = false);

// The value of a row that is not null. A scaled integer is converted in the current memory context.
inline Datum datum_of(Vector in, int row, bool is_packed = false) {
  const Tag tag = in.tags[row];
  return is_decimal(tag) ? make_numeric({in.values[row], scale_of(tag)}, is_packed)
                         : static_cast<Datum>(in.values[row]);
}

// Which bytes of a value decide whether it equals another.
enum class Bytes : std::uint8_t {
  of_text,         // Or of a `bytea`.
  of_padded_text,  // A `character(n)`, whose trailing spaces do not count.
  of_uuid,
};

// Returns what `use` returns for the bytes of a value, which are fetched and expanded if need be.
template <class Use>
auto with_bytes(Word value, Bytes kind, Use use) {
  if (kind == Bytes::of_uuid) return use(std::string_view(reinterpret_cast<const char*>(value), UUID_LEN));
  auto* stored = reinterpret_cast<varlena*>(value);
  varlena* text = VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored) ? pg_detoast_datum_packed(stored) : stored;
  std::string_view bytes(VARDATA_ANY(text), VARSIZE_ANY_EXHDR(text));
  while (kind == Bytes::of_padded_text && bytes.ends_with(' ')) bytes.remove_suffix(1);
  const auto result = use(bytes);
  if (text != stored) pfree(text);
  return result;
}

// Whether texts are equal under the collation only if their bytes are.
inline bool is_bytewise(Oid collation) { return OidIsValid(collation) && get_collation_isdeterministic(collation); }

}  // namespace pg::batch
