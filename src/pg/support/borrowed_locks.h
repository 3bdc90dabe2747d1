// Locks on relations that a statement did not name. It never waits for them, and gives them back as soon as it can.
#pragma once

#include "pg/server.h"

namespace pg {

// It has no destructor: after an error, the abort releases the locks.
class BorrowedLocks {
 public:
  // Takes an ACCESS SHARE lock, unless that would mean waiting or the relation is gone.
  bool try_lock(Oid relation);
  // The same, for its indexes and its TOAST table too.
  bool try_lock_with_indexes(Oid relation);
  // Call under the resource owner that took them, once the relations are closed.
  void release();
  // The same locks, listed in the current memory context.
  BorrowedLocks copy() const;

 private:
  List* relations_ = NIL;
  // Each index, and how many times it was locked before. The server locks it again whenever it opens it.
  List* indexes_ = NIL;
};

// Looks at a relation that the plan may never read, if that needs no waiting.
bool glance_at(Oid relation, FunctionRef<void(Relation)> look);

}  // namespace pg
