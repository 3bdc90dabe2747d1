#include "pg/views/freshness.h"

#include "pg/control/settings.h"
#include "pg/views/read_settings.h"
#include "pg/views/row_log.h"
#include "pg/views/unaltered.h"

extern "C" {
#include "access/xact.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

const char* why_writes_are_missing(const ViewState& state, Snapshot snapshot, bool may_lag) {
  if (state.is_live()) {
    const char* reason = why_log_is_closed(state.id, snapshot);
    return reason != nullptr ? psprintf("it is stale until it is refreshed: %s", reason) : nullptr;
  }
  const Span<Oid> tables = state.sources.relations;
  const bool lags = may_lag && is_within_max_staleness(state) && !sees_own_write(state.stamps, tables, snapshot);
  return lags || sees_only(state.stamps, tables, snapshot) ? nullptr : tables_written;
}

}  // namespace

const char* why_stale(Oid view, Snapshot snapshot, bool may_lag) {
  const std::optional<ViewState> state = find_state(view, snapshot);
  return state ? why_stale(*state, snapshot, may_lag) : never_refreshed;
}

const char* why_stale(const ViewState& state, Snapshot snapshot, bool may_lag) {
  if (const char* reason = why_stale_until_refreshed(state, snapshot, may_lag)) return reason;
  return why_settings_differ(state.settings);
}

const char* why_stale_until_refreshed(const ViewState& state, Snapshot snapshot, bool may_lag) {
  if (state.untracked != nullptr) return state.untracked;
  if (const char* reason = why_writes_are_missing(state, snapshot, may_lag)) return reason;
  if (const char* reason = why_altered(state)) return reason;
  // This reason is tested last, because the upgrade script refreshes the views for which it is the only one.
  return state.is_of_another_version ? "it was last refreshed by another version" : nullptr;
}

const char* why_no_view_is_usable() {
  if (!current_settings(false).materialized_views) return "optimizer.materialized_views is off";
  return IsolationIsSerializable() ? "a SERIALIZABLE transaction needs predicate locks on the tables" : nullptr;
}

// Maintenance commands, which are security-restricted operations, store their results and so never get stale rows.
bool is_within_max_staleness(const ViewState& state) {
  return state.has_max_staleness() && view_settings().allows_stale && !InSecurityRestrictedOperation() &&
         GetCurrentTimestamp() <= state.usable_until;
}

}  // namespace pg
