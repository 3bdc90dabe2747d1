#include "pg/autopilot/history.h"

extern "C" {
#include "catalog/pg_authid.h"
#include "common/hashfn.h"
#include "utils/acl.h"
}

namespace pg::autopilot {

PlanRecord& Record::plan(uint64 id, Candidate candidate, TimestampTz now) {
  auto* found = std::ranges::find(plans, id, &PlanRecord::id);
  if (found == plans.end()) {
    found = std::ranges::min_element(plans, {}, &PlanRecord::last_seen);
    *found = {.id = id, .first_seen = now};
  }
  found->candidate = candidate;
  found->last_seen = now;
  return *found;
}

void History::initialize(int lock_tranche) {
  for (Set& set : sets_) set.records.fill({});
  pg_atomic_init_u64(&ring_end_, 0);
  reset_locks(lock_tranche);
}

void History::reset_locks(int lock_tranche) {
  for (Set& set : sets_) LWLockInitialize(&set.lock, lock_tranche);
  LWLockInitialize(&ring_lock_, lock_tranche);
  for (pg_atomic_uint64& time : worker_time_) pg_atomic_init_u64(&time, 0);
}

History::Set& History::set_of(const Key& key) {
  return sets_[murmurhash32(static_cast<uint32>(key.query_id ^ key.value_class ^ key.role) + key.database) %
               sets_.size()];
}

Record* History::Set::find(const Key& key) {
  auto* found = std::ranges::find(records, key, &Record::key);
  return found == records.end() ? nullptr : found;
}

bool History::update(const Key& key, FunctionRef<void(Record&)> change) {
  Set& set = set_of(key);
  LWLockAcquire(&set.lock, LW_EXCLUSIVE);
  Record* record = set.find(key);
  if (record != nullptr) change(*record);
  LWLockRelease(&set.lock);
  return record != nullptr;
}

// A statement that has run only once makes way first, so that a flood of those leaves the repeated ones alone. The
// newest of them is spared, or a set of repeated statements would never admit another.
void History::update_or_add(const Key& key, Candidate first_holder, FunctionRef<void(Record&)> change) {
  Set& set = set_of(key);
  LWLockAcquire(&set.lock, LW_EXCLUSIVE);
  Record* record = set.find(key);
  if (record == nullptr) {
    const auto is_repeated = [](const Record& each) { return each.contest.calls() > 1; };
    const bool has_single_ones = std::ranges::count_if(set.records, is_repeated) + 1 < std::ssize(set.records);
    record = std::ranges::min_element(set.records, {}, [&](const Record& each) {
      return std::pair(has_single_ones && is_repeated(each), each.last_seen);
    });
    *record = {.key = key, .contest = Contest(first_holder)};
  }
  change(*record);
  LWLockRelease(&set.lock);
}

void History::visit_readable(FunctionRef<void(const Record&)> look) {
  const bool sees_all = has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS);
  for (Set& set : sets_) {
    LWLockAcquire(&set.lock, LW_SHARED);
    const auto records = set.records;
    LWLockRelease(&set.lock);
    for (const Record& record : records) {
      if (record.key.database == MyDatabaseId && (sees_all || record.key.role == GetUserId())) look(record);
    }
  }
}

void History::remove_if(FunctionRef<bool(const Key&)> is_unwanted) {
  for (Set& set : sets_) {
    LWLockAcquire(&set.lock, LW_EXCLUSIVE);
    for (Record& record : set.records) {
      if (is_unwanted(record.key)) record = {};
    }
    LWLockRelease(&set.lock);
  }
}

StoredText History::store(std::string_view text) {
  if (text.size() > longest_text) return {};
  LWLockAcquire(&ring_lock_, LW_EXCLUSIVE);
  uint64 start = pg_atomic_read_u64(&ring_end_);
  if (const uint64 room = ring_bytes - start % ring_bytes; room < text.size()) start += room;
  std::ranges::copy(text, ring_ + start % ring_bytes);
  pg_atomic_write_u64(&ring_end_, start + text.size());
  LWLockRelease(&ring_lock_);
  return {start, static_cast<uint32>(text.size())};
}

bool History::still_has(StoredText text) {
  return text.length > 0 && pg_atomic_read_u64(&ring_end_) - text.start <= ring_bytes;
}

char* History::read(StoredText text) {
  auto* copy = static_cast<char*>(palloc0(text.length + 1));
  LWLockAcquire(&ring_lock_, LW_SHARED);
  const bool is_there = still_has(text);
  if (is_there) std::copy_n(ring_ + text.start % ring_bytes, text.length, copy);
  LWLockRelease(&ring_lock_);
  return is_there ? copy : nullptr;
}

}  // namespace pg::autopilot
