// The row log of a live view: the rows that were added to its tables, and removed from them, since its last fold.
//
// A writer appends to the log in its own transaction, so a snapshot sees a change exactly when it sees the write. A
// fold deletes the changes that it applies, in the transaction that applies them. So for every snapshot, the view's
// rows and the visible changes together are the view's query over the tables.
//
// The log is *closed* by a row that gives a reason, such as a TRUNCATE or too long a backlog. Any snapshot that sees
// such a row finds the view stale, and writers then stop logging. A rebuild opens the log again.
#pragma once

#include "pg/views/keyed_table.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace pg {

// One write to one row. The values are packed, and zero for the side that an insert or a delete lacks.
struct Change {
  int member;    // Which of the view's tables, by position in its definition.
  Oid relation;  // The table or partition that was written to.
  Datum removed;
  Datum added;
};

// A view's row of `live_views`.
struct LastFold {
  TimestampTz time;
  // The transactions that the fold did not see, and whose changes are therefore pending. Readers search for these
  // alone, and so need not step over the changes that have been deleted but not yet vacuumed.
  int64 first_later_writer;
  Span<int64> open_writers;
  std::uint64_t layout;  // A hash of the types of all packed values. See live/model.h.
  ItemPointerData version;
};

std::optional<LastFold> find_last_fold(Oid view, Snapshot snapshot);
// Whether no fold has committed that the snapshot does not see.
bool sees_last_fold(Oid view, Snapshot snapshot);

// For writers.
// Appends a change that `command` has made. Now and then it counts the backlog, and closes the log if that is too long.
// Returns whether the log is still open.
bool append_change(Oid view, const Change& change, CommandId command);
// Whether the transaction may leave its writes out of the log, because that is closed. If so, a rebuild waits for it.
bool may_skip_log(Oid view);
void close_log(Oid view, const char* reason);

// For readers.
// Returns the reason that the log is closed for, or null if it is open.
const char* why_log_is_closed(Oid view, Snapshot snapshot);
// Counts the pending changes, up to `limit`.
int64 count_backlog(Oid view, Snapshot snapshot, int64 limit);
// Visits them until `visit` returns false.
void each_change(Oid view, Snapshot snapshot, FunctionRef<bool(const Change&)> visit);

// For folds and rebuilds, which hold the fold lock until they commit. No reader or writer takes it.
void lock_for_fold(Oid view);
// Waits for the writers that are skipping the log, and makes all others write to it until this transaction ends.
void resume_logging(Oid view);
// Deletes the changes that the snapshot sees, and records the fold. With `reopens`, it also deletes what closed the
// log.
void record_fold(Oid view, Snapshot snapshot, std::uint64_t layout, bool reopens);
// Deletes the changes of a closed log, which nothing will apply.
void discard_changes(Oid view, Snapshot snapshot);
// Deletes all that is stored for a view that is live no longer.
void forget_live_view(Oid view);

}  // namespace pg
