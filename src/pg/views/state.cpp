#include "pg/views/state.h"

extern "C" {
#include "catalog/pg_class.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

// A signature is memory as it stands, and a node's text changes between major versions.
constexpr int format_version = PG_MAJORVERSION_NUM * 100 + views::Signature::layout;

// In the order of the table's columns.
enum Column {
  view_column = 1,
  refreshed_at,
  usable_until,
  bytes,
  file,
  relations,
  functions,
  fingerprint_column,
  stamps,
  untracked,
  unmatchable,
  signature,
  constants,
};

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

Datum pack_text(const char* text) { return text == nullptr ? 0 : CStringGetTextDatum(text); }
const char* unpack_text(Datum packed) { return packed == 0 ? nullptr : TextDatumGetCString(packed); }

// Plans that were made while the view was stale, or not yet enabled, do not mention it.
void replan_readers(const Sources& sources) {
  announce_new_states();
  for (const Oid relation : sources.relations) {
    if (HeapTuple entry = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(relation)))
      CacheInvalidateRelcacheByTuple(entry);
  }
}

}  // namespace

ViewState read_state(const Row& row) {
  ViewState state{{DatumGetObjectId(row[view_column]), static_cast<double>(DatumGetInt64(row[bytes]))},
                  DatumGetTimestampTz(row[refreshed_at]),
                  DatumGetTimestampTz(row[usable_until]),
                  DatumGetObjectId(row[file]),
                  {unpack<Oid>(row[relations]), unpack<Oid>(row[functions])},
                  DatumGetUInt64(row[fingerprint_column]),
                  unpack<Stamp>(row[stamps]),
                  unpack_text(row[untracked]),
                  unpack_text(row[unmatchable])};
  const Span<views::Signature> stored = unpack<views::Signature>(row[signature]);
  if (stored.size() == 1 && stored[0].version == format_version) {
    state.signature = stored[0];
    state.constants = static_cast<List*>(stringToNode(unpack_text(row[constants])));
  } else {
    state.untracked = "it was last refreshed by another version";
  }
  return state;
}

std::optional<ViewState> find_state(Oid view, Snapshot snapshot) {
  std::optional<ViewState> state;
  any_row(store().view_states, {view}, snapshot, [&](const Row& row) { return (state = read_state(row)).has_value(); });
  return state;
}

void write_state(const ViewState& state) {
  views::Signature versioned = state.signature;
  versioned.version = format_version;
  put_row(store().view_states, state.id,
          {ObjectIdGetDatum(state.id), TimestampTzGetDatum(state.refreshed_at), TimestampTzGetDatum(state.usable_until),
           Int64GetDatum(static_cast<int64>(state.bytes)), ObjectIdGetDatum(state.file), pack(state.sources.relations),
           pack(state.sources.functions), UInt64GetDatum(state.fingerprint), pack(state.stamps),
           pack_text(state.untracked), pack_text(state.unmatchable), pack(Span<views::Signature>(&versioned, 1)),
           pack_text(nodeToString(state.constants))});
  replan_readers(state.sources);
}

void delete_state(Oid view) {
  if (const auto state = find_state(view, SnapshotSelf)) replan_readers(state->sources);
  delete_rows(store().view_states, view);
}

Oid populated_file(Oid view, Snapshot latest) {
  Oid found = InvalidOid;
  each_row({RelationRelationId, ClassOidIndexId}, {view}, latest, [&](const Row& row) {
    if (row.form<FormData_pg_class>().relispopulated) found = row.form<FormData_pg_class>().relfilenode;
  });
  return found;
}

}  // namespace pg
