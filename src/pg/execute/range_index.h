// The build rows of a range join, in memory, arranged for finding those whose ranges overlap a probe row's.
//
// The entries are sorted by hash code and then by low end. A binary search finds the last one that starts early enough,
// and the matches are those before it that also reach far enough. A tournament tree over the high ends leads from one
// match to the next in logarithmic time, however many short ranges lie between two long ones.
#pragma once

#include "pg/execute/range_key.h"

namespace pg {

class RangeIndex {
 public:
  static constexpr int none = -1;

  struct Entry {
    RangeKey key;
    MinimalTuple row;
    int furthest;  // Among the entries with this hash code up to this one, the one with the highest high end.
    bool has_match;
  };

  // `starts` compares an entry's low end with a probe's high end, and `reaches` a probe's low end with an entry's high.
  void init(RangeOrder* starts, RangeOrder* reaches);
  void clear();

  // Copies a row into the index.
  void add(const RangeKey& key, TupleTableSlot* row);
  // Whether it has used up the memory that a hash table may.
  bool is_full() const;
  // Sorts the entries. Call this after the last `add`, and before searching.
  void finish();

  std::span<Entry> entries() const { return {entries_, static_cast<std::size_t>(count_)}; }
  // The highest of all high ends. There must be an entry, and none may be retired.
  RangeEnd highest() const { return entries_[tree_[1]].key.high; }

  // The position at which the search for a probe's matches starts. It goes down from there.
  int last_candidate(const RangeKey& probe) const;
  // The last entry at or before `position` that matches the probe, or `none`.
  int previous_match(const RangeKey& probe, int position) const;

  // Hides an entry from later searches. A semi join would otherwise find it again for each probe row.
  void retire(int position);
  bool is_all_retired() const { return count_ == 0 || tree_[1] == none; }
  // Undoes `retire`, and clears each `has_match`.
  void forget_matches();

 private:
  int higher(int a, int b) const;
  bool reaches(int position, const RangeKey& probe) const {
    return position != none && reaches_->holds(probe.low, entries_[position].key.high);
  }

  RangeOrder* starts_;
  RangeOrder* reaches_;
  MemoryContext memory_;
  Size bytes_;
  Size most_bytes_;
  Entry* entries_;
  int count_;
  int capacity_;
  // Node n has the children 2n and 2n + 1, and holds the position of the highest high end below it. The leaves start at
  // `leaves_`, which is a power of two.
  int* tree_;
  int leaves_;
};

}  // namespace pg
