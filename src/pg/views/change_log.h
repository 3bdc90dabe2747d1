// The change log, which tells whether a table has been written to between two snapshots.
//
// Before a transaction first writes to a table, it stamps the table: it stores its id in one of the table's rows in
// `table_changes`. It takes any row that no other open transaction has locked, or else adds one. So writers never wait,
// and a table has only as many rows there as it has had concurrent writers.
//
// A refresh records the stamps that its snapshot sees. A reader that sees this record sees every write that the refresh
// saw. If the reader sees a further write, it also sees that writer's stamp, or a later stamp that has replaced it.
// Neither is in the record, because a row is stamped again only after its last writer has committed. Rollbacks,
// savepoints, prepared transactions, crashes and standbys need no special case, because a stamp becomes visible exactly
// when the write does.
#pragma once

#include "pg/views/store.h"

namespace pg {

// The mark that a writing transaction leaves in `table_changes`.
struct Stamp {
  std::uint64_t transaction;
  // A counter that each refresh in the writer's connection advances. A transaction that refreshes a view records its
  // own stamp, so its later writes need a different one.
  std::uint64_t generation;
  bool operator==(const Stamp&) const = default;
};

// Records that the current transaction writes to the table.
void stamp_table(Oid table);

// Gives the transaction's later writes a new stamp. Call it before a refresh takes its snapshot, because another event
// trigger may write to a table after that and before the refresh is recorded.
void start_generation();

// Returns the stamps of the tables that the snapshot sees, for the record of a refresh, and starts a new generation.
// The array is in the current memory context.
Span<Stamp> record_stamps(Span<Oid> tables, Snapshot snapshot);

// Whether the snapshot sees exactly the recorded stamps of the tables, and so no write that the refresh did not see.
bool sees_only(Span<Stamp> recorded, Span<Oid> tables, Snapshot snapshot);

// Whether the snapshot sees a write of the current transaction that the refresh did not see.
bool sees_own_write(Span<Stamp> recorded, Span<Oid> tables, Snapshot snapshot);

}  // namespace pg
