// Reads and writes `view_states`, which has a row for the latest refresh of each enabled view. A view without a row is
// stale.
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
  TimestampTz usable_until = 0;  // The time at which the view's `max_staleness` runs out.
  // The view's `relfilenode`. A plain REFRESH writes a new file, whose rows are visible to every snapshot.
  Oid file = InvalidOid;
  Sources sources;
  std::uint64_t fingerprint = 0;
  Span<Stamp> stamps;
  const char* untracked = nullptr;    // If set, why this refresh cannot show the view to be fresh.
  const char* unmatchable = nullptr;  // If set, why the view has no signature and so matches no query.
  List* constants = NIL;              // The Const nodes of the signature's bounds.
  List* settings = NIL;               // The settings that the result depends on. See read_settings.h.
  // Another version of the server or the extension wrote the row, so its signature is not read.
  bool is_of_another_version = false;

  bool is_live() const { return OidIsValid(sources.live_view); }
  bool has_max_staleness() const { return usable_until > refreshed_at; }
};

// Decodes a row of `view_states`. The data that the result points to is in the current memory context.
ViewState read_state(const Row& row);
std::optional<ViewState> find_state(Oid view, Snapshot snapshot);

// Returns the view's folded query, or null if the view has no signature. It is large, so read_state leaves it out.
Query* find_definition(Oid view, Snapshot snapshot);
void write_state(const ViewState& state, const Query* definition);
void delete_state(Oid view);

// Returns the view's `relfilenode` under the `latest` snapshot, or InvalidOid if the view is unpopulated or has been
// dropped.
Oid populated_file(Oid view, Snapshot latest);

}  // namespace pg
