// Reads the key of an index or a partitioned table from the catalogs, without locking or opening the relation.
#pragma once

#include <array>

#include "pg/server.h"

namespace pg {

// Which columns a key has, and what it can do with them. Unused array elements are zero.
struct KeyShape {
  using Attributes = std::array<AttrNumber, INDEX_MAX_KEYS>;

  bool is_partition_key = false;
  bool can_order = false;              // As a B-tree can.
  bool can_order_by_operator = false;  // As a nearest-neighbour search can.
  int column_count = 0;
  Attributes columns{};         // Zero for an expression.
  Attributes in_expressions{};  // The first attributes that its expressions read.

  bool operator==(const KeyShape&) const = default;
};

// Both functions number the attributes as `ancestor` does, which is the key's own table or one that it descends from.
// They return nothing if the relation has been dropped, or the index is not valid.
std::optional<KeyShape> read_index_key(Oid index, Oid ancestor);
std::optional<KeyShape> read_partition_key(Oid table, Oid ancestor);

}  // namespace pg
