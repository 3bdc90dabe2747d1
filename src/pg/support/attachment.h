// Data that travels with a plan through the plan cache, for the start of its execution.
//
// A PlannedStmt has no field for extensions. The data hangs from a last range-table entry that no node scans, where
// the server copies it with the plan, and neither locks what it names nor sends it to parallel workers.
#pragma once

#include "pg/server.h"

extern "C" {
#include "fmgr.h"
}

namespace pg {

enum class Attachment : std::uint8_t {
  constraints,  // See snapshot_guard.h.
  view_plan,    // See views/view_plan.h.
};

// The range table must be complete.
void attach(PlannedStmt* statement, Attachment kind, List* nodes);
// NIL if it has none.
List* attached(const PlannedStmt* statement, Attachment kind);

// Plain structs as a `bytea`, and a copy of them in the current memory context.
template <class T>
Datum pack(Span<T> items) {
  auto* packed = static_cast<bytea*>(palloc(VARHDRSZ + items.size_bytes()));
  SET_VARSIZE(packed, VARHDRSZ + items.size_bytes());
  std::ranges::copy(std::as_bytes(items), reinterpret_cast<std::byte*>(VARDATA(packed)));
  return PointerGetDatum(packed);
}

template <class T>
Span<T> unpack(Datum packed) {
  const bytea* value = DatumGetByteaPP(packed);
  const std::size_t count = VARSIZE_ANY_EXHDR(value) / sizeof(T);
  return {static_cast<T*>(memcpy(palloc(count * sizeof(T)), VARDATA_ANY(value), count * sizeof(T))), count};
}

// The same as a node. The structs are read in place, so none may need more than an int's alignment.
template <class T>
Node* pack_node(Span<T> items) {
  return as_node(makeConst(BYTEAOID, -1, InvalidOid, -1, pack(items), false, false));
}

template <class T>
Span<T> packed_in(const Node* node) {
  static_assert(alignof(T) <= VARHDRSZ);
  const char* value = DatumGetPointer(as<Const>(node)->constvalue);
  return {reinterpret_cast<const T*>(VARDATA(value)), (VARSIZE(value) - VARHDRSZ) / sizeof(T)};
}

}  // namespace pg
