// What autopilot remembers: a record for each statement and class of values, in a table of fixed size.
#pragma once

#include <string_view>

#include "autopilot/contest.h"
#include "pg/autopilot/identity.h"
#include "pg/request.h"

extern "C" {
#include "port/atomics.h"
#include "storage/lwlock.h"
#include "utils/timestamp.h"
}

namespace pg::autopilot {

using ir::autopilot::Candidate;
using ir::autopilot::Contest;

constexpr std::size_t longest_text = 64 << 10;  // A longer one is not stored.

// The place of a text in the history's ring.
struct StoredText {
  uint64 start = 0;  // Counted over all the bytes that have ever been stored.
  uint32 length = 0;
};

struct PlanRecord {
  uint64 id = 0;
  Candidate candidate{};
  TimestampTz first_seen = 0;
  TimestampTz last_seen = 0;
  int64 calls = 0;
  double total_ms = 0;
  StoredText outline;
  StoredText hints;  // Those that bring it back. The stock planner's plans have none.

  double mean_ms() const { return total_ms / static_cast<double>(calls); }
};

struct Record {
  static constexpr std::size_t most_observations = 16;

  Key key;
  uint64 schema = 0;  // Identity::schema, when it was last planned.
  TimestampTz last_seen = 0;
  Contest contest;
  std::array<PlanRecord, 6> plans;  // The least recently seen makes way for a new one.
  uint64 holder_plan = 0;
  std::array<ObservedRows, most_observations> observed;
  uint8 observation_count = 0;
  bool is_observed = false;          // An execution of our own plan has had its rows counted.
  bool has_had_costly_plan = false;  // The stock planner has made one that the bypass would not have taken.
  StoredText earlier_hints;          // Of the plan that Candidate::earlier stands for.
  StoredText text;
  StoredText sample;  // See statement_text.h.

  PlanRecord& plan(uint64 id, Candidate candidate, TimestampTz now);
};

// A set-associative cache of records. Each set has its own lock, which is held only while a callback runs. A callback
// must not raise an error.
class History {
 public:
  // The server's history if there is one or one can be made, and otherwise this connection's.
  static History& get();
  static bool is_shared();
  // For use during a parallel query, when `get` cannot start its subtransaction. Null if no connection has made one.
  static History* of_server();

  void initialize(int lock_tranche);
  // Makes the locks anew, for a history that has been read from a file.
  void reset_locks(int lock_tranche);

  // Returns false if there is no such record.
  bool update(const Key& key, FunctionRef<void(Record&)> change);
  // Makes the record first if need be, with this holder.
  void update_or_add(const Key& key, Candidate first_holder, FunctionRef<void(Record&)> change);
  // Visits a copy of each record of the current database that the user may see, with no lock held.
  void visit_readable(FunctionRef<void(const Record&)> look);
  void remove_if(FunctionRef<bool(const Key&)> is_unwanted);

  // A text that is too long to store gets length zero.
  StoredText store(std::string_view text);
  bool still_has(StoredText text);
  char* read(StoredText text);  // Null if it has been overwritten.

  // The processor time that the parallel workers of this leader have reported so far.
  pg_atomic_uint64& worker_microseconds(int leader_pid) { return worker_time_[leader_pid % worker_time_.size()]; }

 private:
  static constexpr std::size_t ring_bytes = 8 << 20;

  struct Set {
    LWLock lock;
    std::array<Record, 8> records;

    Record* find(const Key& key);
  };

  Set& set_of(const Key& key);

  std::array<Set, 256> sets_;
  std::array<pg_atomic_uint64, 1024> worker_time_;
  LWLock ring_lock_;
  pg_atomic_uint64 ring_end_;
  char ring_[ring_bytes];
};

}  // namespace pg::autopilot
