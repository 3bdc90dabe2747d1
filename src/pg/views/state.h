// What the latest refresh of an enabled view saw: a row of `view_states`. A view without one is stale.
#pragma once

#include "pg/views/change_log.h"
#include "pg/views/sources.h"
#include "views/source.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace pg {

namespace views = ir::views;

struct ViewState : views::EnabledView {
  TimestampTz refreshed_at = 0;
  TimestampTz usable_until = 0;  // By its `max_staleness`.
  Oid file = InvalidOid;         // A plain REFRESH writes a new one, whose rows every snapshot sees.
  Sources sources;
  std::uint64_t fingerprint = 0;
  Span<Stamp> stamps;
  const char* untracked = nullptr;     // Why that refresh proves nothing.
  const char* unmatchable = nullptr;   // Why it has no signature.
  List* constants = NIL;               // Of the signature's bounds.
  List* settings = NIL;                // See read_settings.h.
  bool is_of_another_version = false;  // Of the server or the extension. It then has no signature.
};

// What it points to is in the current memory context.
ViewState read_state(const Row& row);
std::optional<ViewState> find_state(Oid view, Snapshot snapshot);

// The folded query is large, and so is read apart. Only a view with a signature has one.
Query* find_definition(Oid view, Snapshot snapshot);
void write_state(const ViewState& state, const Query* definition);
void delete_state(Oid view);

// The file that holds the view's rows now. Invalid if it has none, or is gone.
Oid populated_file(Oid view, Snapshot latest);

}  // namespace pg
