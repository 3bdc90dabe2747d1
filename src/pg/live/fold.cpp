#include "pg/live/fold.h"

#include "pg/live/pending.h"
#include "pg/live/rebuild.h"
#include "pg/support/error_kinds.h"
#include "pg/support/rights.h"
#include "pg/views/freshness.h"
#include "pg/views/row_log.h"

extern "C" {
#include "access/xact.h"
#include "storage/lmgr.h"
}

namespace pg::live {
namespace {

// Rows are removed, then replaced, then added, which a unique index on the view is the most likely to allow.
void apply_changes(const ViewState& view) {
  as_owner_of(view, [&] {
    Ledger ledger(view.id, /*writes=*/true);
    PendingEdits pending = *find_edits(view, ledger, INFINITY, /*with_ledger=*/true);
    for (const int pass : {0, 1, 2}) {
      for (const Edit& edit : pending.edits) {
        CHECK_FOR_INTERRUPTS();
        if (pass == (!edit.new_row ? 0 : ItemPointerIsValid(&edit.row) ? 1 : 2)) ledger.apply(edit);
      }
    }
    ledger.close();
    record_fold(view.id, GetActiveSnapshot(), pending.layout, /*reopens=*/false);
  });
}

// The changes may not fit in memory, or the view's expressions may fail on a row that has come and gone. The tables
// still have the answer.
void apply_or_rebuild(const ViewState& view) {
  ErrorData* error = run_or_roll_back([&] { apply_changes(view); });
  if (error == nullptr) return;
  if (error->sqlerrcode == ERRCODE_INTERNAL_ERROR) {
    ereport(LOG_SERVER_ONLY, (errmsg("the pending changes of a live view could not be applied: %s", error->message)));
  } else if (!is_caused_by_values(error->sqlerrcode)) {
    ReThrowError(error);
  }
  rebuild(view, find_definition(view.id, GetActiveSnapshot()));
}

const char* fold_under_snapshot(Oid view) {
  const Snapshot snapshot = GetActiveSnapshot();
  const std::optional<ViewState> state = find_state(view, snapshot);
  if (!state || !state->is_live()) return never_refreshed;
  if (!sees_last_fold(view, snapshot)) return "it has been folded since this transaction's snapshot";
  if (const char* reason = why_stale_until_refreshed(*state, snapshot, /*may_lag=*/false)) {
    if (IsolationUsesXactSnapshot()) return reason;
    close_log(view, "its tables or functions have been altered");
    discard_changes(view, snapshot);
    return reason;
  }
  // Such a transaction leaves its writes out of a closed log, even if its snapshot finds that open.
  if (IsolationIsSerializable() && why_log_is_closed(view, SnapshotSelf) != nullptr)
    return "it has gone stale since this transaction's snapshot";
  if (has_unlogged_writes(state->sources.relations)) return "an enclosing statement writes to its tables";
  if (count_backlog(view, snapshot, 1) == 0) return nullptr;
  apply_or_rebuild(*state);
  close_log_if_altered(*state);
  return nullptr;
}

}  // namespace

// The tables are locked before the fold lock, because DDL on them takes the two in that order.
const char* fold(Oid view) {
  LockRelationOid(view, RowExclusiveLock);
  if (const auto state = find_state(view, SnapshotSelf)) {
    for (const auto& table : state->signature.tables()) LockRelationOid(table.id, AccessShareLock);
  }
  lock_for_fold(view);
  CommandCounterIncrement();
  PushCopiedSnapshot(GetTransactionSnapshot());
  const char* reason = fold_under_snapshot(view);
  PopActiveSnapshot();
  CommandCounterIncrement();
  return reason;
}

}  // namespace pg::live
