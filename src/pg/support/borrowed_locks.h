// Locks on relations that a statement does not name, such as a materialized view that might answer it. The user has not
// asked for these locks, so we never wait for them and release them as early as possible.
#pragma once

#include "pg/server.h"

namespace pg {

// A set of such locks. The class has no destructor: after an error, the transaction's abort releases the locks.
class BorrowedLocks {
 public:
  // Takes an ACCESS SHARE lock. Returns false if that would mean waiting, or if the relation has been dropped.
  bool try_lock(Oid relation);
  // Like try_lock, but also locks the relation's indexes and its TOAST table.
  bool try_lock_with_indexes(Oid relation);
  // Releases all the locks. Call it under the resource owner that took them, after the relations have been closed.
  void release();
  // Returns a second handle on the same locks, allocated in the current memory context. Release only one of the two.
  BorrowedLocks copy() const;

 private:
  List* relations_ = NIL;
  // Pairs of an index's Oid and the number of times it was locked before we locked it. The server locks an index again
  // whenever it opens it, so `release` unlocks until the count is back at that number.
  List* indexes_ = NIL;
};

// Opens a relation under a temporary lock and passes it to `look`. Returns false, without calling `look`, if the lock
// is not available at once or the relation is gone. For relations that the plan may never read.
bool glance_at(Oid relation, FunctionRef<void(Relation)> look);

}  // namespace pg
