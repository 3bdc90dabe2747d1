#include "pg/views/freshness.h"

#include "pg/control/settings.h"
#include "pg/views/read_settings.h"

extern "C" {
#include "access/xact.h"
#include "utils/timestamp.h"
}

namespace pg {

const char* why_stale(Oid view, Snapshot snapshot, bool may_lag) {
  const std::optional<ViewState> state = find_state(view, snapshot);
  return state ? why_stale(*state, snapshot, may_lag) : never_refreshed;
}

const char* why_stale(const ViewState& state, Snapshot snapshot, bool may_lag) {
  if (state.untracked != nullptr) return state.untracked;
  if (!(may_lag && is_within_max_staleness(state)) && !sees_only(state.stamps, state.sources.relations, snapshot))
    return tables_written;
  // Compare with the latest catalogs, because the executor uses those however old the query's snapshot is.
  const char* reason = nullptr;
  with_latest_snapshot([&](Snapshot latest) {
    if (populated_file(state.id, latest) != state.file) {
      reason = "it is stale: it has been rewritten since the refresh that this snapshot sees";
    } else if (fingerprint(state.sources, latest) != state.fingerprint) {
      reason = "it is stale: its tables or functions have been altered";
    }
  });
  if (reason != nullptr) return reason;
  // This reason is tested after the ones above, because the upgrade script refreshes the views for which it is the only
  // one.
  return state.is_of_another_version ? "it was last refreshed by another version" : why_settings_differ(state.settings);
}

const char* why_no_view_is_usable() {
  if (!current_settings(false).materialized_views) return "optimizer.materialized_views is off";
  return IsolationIsSerializable() ? "a SERIALIZABLE transaction needs predicate locks on the tables" : nullptr;
}

// Maintenance commands, which are security-restricted operations, store their results and so never get stale rows.
bool is_within_max_staleness(const ViewState& state) {
  return state.usable_until > state.refreshed_at && !InSecurityRestrictedOperation() &&
         GetCurrentTimestamp() <= state.usable_until;
}

}  // namespace pg
