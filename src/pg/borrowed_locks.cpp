#include "pg/borrowed_locks.h"

extern "C" {
#include "access/relation.h"
#include "storage/lmgr.h"
#include "utils/rel.h"
#include "utils/syscache.h"
}

namespace pg {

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
    if (CheckRelationOidLockedByMe(index, AccessShareLock, false)) continue;
    if (!ConditionalLockRelationOid(index, AccessShareLock)) return false;
    indexes_ = lappend_oid(indexes_, index);
  }
  return !OidIsValid(toast) || try_lock_with_indexes(toast);
}

void BorrowedLocks::release() {
  for (int i = 0; i < list_length(indexes_); ++i) {
    LOCKTAG tag;
    SET_LOCKTAG_RELATION(tag, MyDatabaseId, list_nth_oid(indexes_, i));
    while (CheckRelationOidLockedByMe(list_nth_oid(indexes_, i), AccessShareLock, false)) {
      if (!LockRelease(&tag, AccessShareLock, false)) break;
    }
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
