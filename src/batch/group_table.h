// The hash table of a grouping. It uses open addressing, and numbers the groups in the order of their first rows.
#pragma once

#include "batch/keys.h"

namespace optimizer::batch {

class GroupTable {
 public:
  GroupTable(std::pmr::memory_resource& memory, RowStore& groups) : groups_(groups), slots_(&memory) {}

  // Sets `entries[row]` to each row's group, and lists in `unknown` the rows whose group was not in the table. With
  // `may_add`, such a row starts a group and is the only one listed for it. The new entry has the keys' fingerprints
  // and the words of their values. The caller must then copy whatever those point to.
  void find(Keys keys, const HashCode* hashes, Selection rows, bool may_add, Entry* entries, RowList& unknown);

  // The further memory that the table would take to make room for this many new groups.
  std::size_t growth_bytes(std::size_t groups) const;

 private:
  struct Slot {
    HashCode hash = 0;
    std::uint32_t group = 0;  // Counted from one. Zero in an empty slot.
  };

  std::size_t slots_for(std::size_t more_groups) const;
  void grow(std::size_t slots);
  Entry add_group(Keys keys, int row);
  template <std::size_t key_count>
  void find_with(Keys keys, const HashCode* hashes, Selection rows, bool may_add, Entry* entries, RowList& unknown);

  RowStore& groups_;
  std::pmr::vector<Slot> slots_;  // A power of two, at most half full.
  int shift_ = 0;                 // A hash's leading bits choose its slot, so growing keeps the slots' order.
};

}  // namespace optimizer::batch
