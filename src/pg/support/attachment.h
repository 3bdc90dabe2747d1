// Attaches our own data to a PlannedStmt, so that it survives the plan cache and can be read when execution starts.
//
// A PlannedStmt has no field for extensions. The data is stored in an extra range-table entry, at the end, that no plan
// node scans. The server copies it with the plan, but neither locks the relations it names nor sends it to parallel
// workers.
#pragma once

#include "pg/server.h"

extern "C" {
#include "fmgr.h"
}

namespace pg {

enum class Attachment : std::uint8_t {
  constraints,  // The constraints that the plan relies on. See catalog/constraint_reliance.h.
  view_plan,    // An alternative plan that reads materialized views. See views/view_plan.h.
  relations,    // The relation that each node returns. See emit/relation_map.h.
  variants,     // Plans for classes of parameter values. See variants/variants.h.
  logbook,      // What autopilot needs to follow the executions. See autopilot/pilot.h.
};

// Stores `nodes` in the statement. Call this only after the last real entry has been added to the range table.
void attach(PlannedStmt* statement, Attachment kind, List* nodes);
// Returns the nodes that `attach` has stored, or NIL if the statement has no attachment of this kind.
List* attached(const PlannedStmt* statement, Attachment kind);

// Whether `other` can be cached inside `statement`. The plan cache locks and invalidates by the statement's own
// dependencies, so `other` must have no further relations or domains, and must last as long.
bool may_be_kept_with(const PlannedStmt* statement, const PlannedStmt* other);

// Copies an array of plain structs into a `bytea`. `unpack` copies them out again, into the current memory context.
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

// Copies an array of plain structs into a Const node. `packed_in` reads them in place, so T may need at most the
// alignment of an int.
template <class T>
Node* pack_node(Span<T> items) {
  return as_node(makeConst(BYTEAOID, -1, InvalidOid, -1, pack(items), false, false));
}

// Copies the only item out, whatever its alignment.
template <class T>
T unpack_one(const Node* node) {
  T item;
  memcpy(&item, VARDATA(DatumGetPointer(as<Const>(node)->constvalue)), sizeof item);
  return item;
}

template <class T>
Span<T> packed_in(const Node* node) {
  static_assert(alignof(T) <= VARHDRSZ);
  const char* value = DatumGetPointer(as<Const>(node)->constvalue);
  return {reinterpret_cast<const T*>(VARDATA(value)), (VARSIZE(value) - VARHDRSZ) / sizeof(T)};
}

}  // namespace pg
