#include "pg/support/borrowed_locks.h"

#include "pg/compat/storage.h"

extern "C" {
#include "access/relation.h"
#include "storage/lmgr.h"
#include "utils/rel.h"
#include "utils/resowner.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// Returns how many times the current resource owner holds the relation's ACCESS SHARE lock. This backend must already
// hold the lock. The count is read by taking the lock once more, and is an Oid only to fit in an Oid list.
Oid own_holds(Oid relation) {
  LOCKTAG tag;
  SET_LOCKTAG_RELATION(tag, MyDatabaseId, relation);
  const LOCALLOCK* lock = compat::acquire_without_waiting(tag, AccessShareLock);
  const std::span owners(lock->lockOwners, lock->numLockOwners);
  const int64 with_this_one = std::ranges::find(owners, CurrentResourceOwner, &LOCALLOCKOWNER::owner)->nLocks;
  UnlockRelationOid(relation, AccessShareLock);
  return static_cast<Oid>(with_this_one - 1);
}

}  // namespace

bool BorrowedLocks::try_lock(Oid relation) {
  if (!ConditionalLockRelationOid(relation, AccessShareLock)) return false;
  relations_ = lappend_oid(relations_, relation);
  return SearchSysCacheExists1(RELOID, ObjectIdGetDatum(relation));
}

bool BorrowedLocks::try_lock_with_indexes(Oid relation) {
  if (!try_lock(relation)) return false;
  Relation opened = relation_open(relation, NoLock);
  const List* indexes = RelationGetIndexList(opened);
  const Oid toast = opened->rd_rel->reltoastrelid;
  relation_close(opened, NoLock);
  for (int i = 0; i < list_length(indexes); ++i) {
    const Oid index = list_nth_oid(indexes, i);
    if (!ConditionalLockRelationOid(index, AccessShareLock)) return false;
    indexes_ = lappend_oid(lappend_oid(indexes_, index), own_holds(index) - 1);
  }
  return !OidIsValid(toast) || try_lock_with_indexes(toast);
}

void BorrowedLocks::release() {
  for (int i = list_length(indexes_) - 2; i >= 0; i -= 2) {
    const Oid index = list_nth_oid(indexes_, i);
    for (Oid holds = own_holds(index); holds > list_nth_oid(indexes_, i + 1); --holds)
      UnlockRelationOid(index, AccessShareLock);
  }
  for (int i = 0; i < list_length(relations_); ++i) UnlockRelationOid(list_nth_oid(relations_, i), AccessShareLock);
  list_free(std::exchange(relations_, NIL));
  list_free(std::exchange(indexes_, NIL));
}

BorrowedLocks BorrowedLocks::copy() const {
  BorrowedLocks same;
  same.relations_ = list_copy(relations_);
  same.indexes_ = list_copy(indexes_);
  return same;
}

bool glance_at(Oid relation, FunctionRef<void(Relation)> look) {
  BorrowedLocks locks;
  const bool is_locked = locks.try_lock(relation);
  if (is_locked) {
    Relation opened = relation_open(relation, NoLock);
    look(opened);
    relation_close(opened, NoLock);
  }
  locks.release();
  return is_locked;
}

}  // namespace pg
