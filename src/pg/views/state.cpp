#include "pg/views/state.h"

#include "pg/compat/version.h"
#include "pg/support/attachment.h"

extern "C" {
#include "catalog/pg_class.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

// The version of the stored format. A signature is stored as raw bytes, so its layout counts. So does the server's
// major version, because the text form of nodes changes with it.
constexpr int format_version = compat::major_version * 100 + views::Signature::layout;

// The columns of `view_states`, in order.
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
  objects,
  settings,
  definition_column,
  live,
};

Datum pack_text(const char* text) { return text == nullptr ? 0 : CStringGetTextDatum(text); }
const char* unpack_text(Datum packed) { return packed == 0 ? nullptr : TextDatumGetCString(packed); }

// Invalidates the cached plans that read the view's tables. Plans made while the view was stale or not yet enabled do
// not depend on the view itself.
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
  // Rows written by release 0.1.0 have a null `objects` column.
  state.is_of_another_version = stored.size() != 1 || stored[0].version != format_version || row[objects] == 0;
  if (row[objects] != 0) state.sources.objects = unpack<CatalogObject>(row[objects]);
  if (DatumGetBool(row[live])) state.sources.live_view = state.id;
  if (state.is_of_another_version) return state;
  state.signature = stored[0];
  state.constants = static_cast<List*>(stringToNode(unpack_text(row[constants])));
  state.settings = static_cast<List*>(stringToNode(unpack_text(row[settings])));
  return state;
}

std::optional<ViewState> find_state(Oid view, Snapshot snapshot) {
  std::optional<ViewState> state;
  any_row(store().view_states, {view}, snapshot, [&](const Row& row) { return (state = read_state(row)).has_value(); });
  return state;
}

Query* find_definition(Oid view, Snapshot snapshot) {
  const char* text = nullptr;
  each_row(store().view_states, {view}, snapshot, [&](const Row& row) { text = unpack_text(row[definition_column]); });
  return text != nullptr ? static_cast<Query*>(stringToNode(text)) : nullptr;
}

void write_state(const ViewState& state, const Query* definition) {
  views::Signature versioned = state.signature;
  versioned.version = format_version;
  put_row(
      store().view_states, state.id,
      {ObjectIdGetDatum(state.id), TimestampTzGetDatum(state.refreshed_at), TimestampTzGetDatum(state.usable_until),
       Int64GetDatum(static_cast<int64>(state.bytes)), ObjectIdGetDatum(state.file), pack(state.sources.relations),
       pack(state.sources.functions), UInt64GetDatum(state.fingerprint), pack(state.stamps), pack_text(state.untracked),
       pack_text(state.unmatchable), pack(Span<views::Signature>(&versioned, 1)),
       pack_text(nodeToString(state.constants)), pack(state.sources.objects), pack_text(nodeToString(state.settings)),
       pack_text(definition != nullptr ? nodeToString(definition) : nullptr), BoolGetDatum(state.is_live())});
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
