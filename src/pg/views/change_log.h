// Tells whether two snapshots see the same writes to a table.
//
// Before a transaction first writes to a table, it puts its stamp on one of that table's rows in `table_changes`: any
// that no other open transaction has, or else a new one. So writers never wait, and a table has only as many rows as it
// has had writers at once.
//
// A refresh records the stamps that its snapshot sees. A reader that sees the record sees all that the refresh saw. If
// it sees a further write, it sees that writer's stamp, or a later one that has replaced it. Neither is in the record,
// because a row is only stamped again after its last writer has committed. Rollbacks, savepoints, prepared
// transactions, crashes and standbys need no special case, as the stamp shares the fate of the write.
#pragma once

#include "pg/views/store.h"

namespace pg {

struct Stamp {
  std::uint64_t transaction;
  // Counts the refreshes of its connection. A transaction that refreshes a view sees its own stamp, and so
  // needs another for what it writes afterwards.
  std::uint64_t generation;
  bool operator==(const Stamp&) const = default;
};

void stamp_table(Oid table);

// Call before a refresh takes its snapshot. Whatever the transaction writes from then on gets a new stamp, even before
// the refresh is recorded, as another event trigger may.
void start_generation();

// Returns an array in the current memory context, for the record of a refresh.
Span<Stamp> record_stamps(Span<Oid> tables, Snapshot snapshot);

bool sees_only(Span<Stamp> recorded, Span<Oid> tables, Snapshot snapshot);

}  // namespace pg
