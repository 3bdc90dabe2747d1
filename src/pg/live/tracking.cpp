#include "pg/live/tracking.h"

#include "pg/boundary/error_boundary.h"
#include "pg/live/model.h"
#include "pg/live/rebuild.h"
#include "pg/views/definition.h"
#include "pg/views/refresh.h"
#include "pg/views/row_log.h"
#include "pg/views/store.h"

extern "C" {
#include "access/xact.h"
#include "rewrite/rewriteHandler.h"
}

namespace pg::live {
namespace {

// Returns why the view cannot be live, or else what `use` returns for its tables. It runs none of the view's functions.
const char* with_tables(Query* definition, FunctionRef<const char*(Span<LoggedTable>)> use) {
  // That it has no children yet does not help, as it may get some at any time.
  if (leaves_out_children(definition)) return "it reads a table with ONLY";
  const char* reason = "it is too complex";
  AcquireRewriteLocks(definition, true, false);
  run_in_error_boundary([&] {
    auto& statement = *ir::make<Statement>(makeNode(PlannerGlobal));
    const Rel tree = translate_definition(statement, definition);
    if (tree == nullptr) return;
    const Model model(statement, tree);
    reason = model.refusal != nullptr ? model.refusal : use(model.tables());
  });
  return reason;
}

void add_log_triggers(Oid view, Query* definition) {
  with_tables(definition, [&](Span<LoggedTable> tables) -> const char* {
    set_log_triggers(view, tables);
    return nullptr;
  });
}

// A transaction snapshot may be older than a fold, whose changes are gone from the log, or than writes that a closed
// log has left out.
const char* why_too_late(Oid view) {
  if (!IsolationUsesXactSnapshot() ||
      (sees_last_fold(view, GetActiveSnapshot()) && why_log_is_closed(view, SnapshotSelf) == nullptr))
    return nullptr;
  return "its log has moved on since the snapshot of its refresh: refresh it in a READ COMMITTED transaction";
}

}  // namespace

// The triggers come first, and then a snapshot that sees every write that they have missed. The REFRESH had an older
// one, but the rebuild corrects its rows.
void record_live_refresh(Oid view) {
  std::optional<Refresh> refresh = describe_refresh(view);
  if (!refresh) return;
  resume_logging(view);
  lock_for_fold(view);
  if (refresh->definition != nullptr) add_log_triggers(view, refresh->definition);
  CommandCounterIncrement();
  PushCopiedSnapshot(GetTransactionSnapshot());
  refresh = describe_refresh(view);
  const char*& untracked = refresh->state.untracked;
  if (untracked == nullptr) untracked = refresh->state.unmatchable;
  if (untracked == nullptr)
    untracked = with_tables(refresh->definition, [&](Span<LoggedTable> tables) { return why_unlogged(view, tables); });
  if (untracked == nullptr) untracked = why_too_late(view);
  untracked == nullptr ? rebuild(refresh->state, refresh->definition) : close_log(view, untracked);
  if (untracked == nullptr) close_log_if_altered(refresh->state);
  PopActiveSnapshot();
  CommandCounterIncrement();
  record_refresh(*refresh);
}

void adopt_new_child(Oid view, Oid child) {
  lock_for_fold(view);
  std::optional<ViewState> state = find_state(view, SnapshotSelf);
  if (!state || state->untracked != nullptr || state->is_of_another_version || why_untrackable(child) != nullptr)
    return;
  // The transaction will see the state that it writes, which must not speak for a snapshot from before that refresh.
  const std::optional<ViewState> seen = find_state(view, GetTransactionSnapshot());
  if (!seen || seen->refreshed_at != state->refreshed_at || seen->file != state->file) return;
  const auto is_otherwise_unaltered = [&](Snapshot latest) {
    return fingerprint(state->sources, latest, child) == state->fingerprint;
  };
  bool is_fresh = false;
  with_latest_snapshot([&](Snapshot latest) { is_fresh = is_otherwise_unaltered(latest); });
  if (!is_fresh) return;

  Query* definition = find_definition(view, SnapshotSelf);
  add_log_triggers(view, definition);
  with_latest_snapshot([&](Snapshot latest) {
    if (!is_otherwise_unaltered(latest)) return;
    const Span<Oid> known = state->sources.relations;
    Oid* relations = new_array<Oid>(known.size() + 1);
    *std::ranges::copy(known, relations).out = child;
    state->sources.relations = {relations, known.size() + 1};
    state->fingerprint = fingerprint(state->sources, latest);
    write_state(*state, definition);
  });
  CommandCounterIncrement();
}

void retire(Oid view) {
  run_in_error_boundary([&] { set_log_triggers(view, {}); });
  forget_live_view(view);
  CommandCounterIncrement();
}

}  // namespace pg::live
