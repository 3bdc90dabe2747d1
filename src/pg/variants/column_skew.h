// The size classes (skewed_values.h) of a column's values, from its statistics.
#pragma once

#include "pg/server.h"

namespace pg {

// A common value is known by a hash, so that finding it calls no operator. A collision costs only speed.
struct CommonValue {
  uint32 hash;
  int size_class;
};

struct ColumnSkew {
  // Both are empty unless the column is skewed. The second is also empty for a user's type, whose output function is
  // not ours to call.
  Span<CommonValue> by_value;
  Span<CommonValue> by_text;
  int class_of_rest = 0;
  int most_rows = 0;  // Of any one value.
};

// The connection caches these. The result lasts until the next call.
const ColumnSkew& skew_of(Oid table, AttrNumber attribute, bool with_children);

uint32 hash_of_value(Datum value, Oid type);
uint32 hash_of_text(const char* text);

}  // namespace pg
