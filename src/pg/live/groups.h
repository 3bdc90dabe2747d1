// Applies the rows that enter and leave a view's join to the states of their groups, in memory.
//
// Counts and exact sums are reversible. An extreme is known unless a row that held it has left. Where the states cannot
// tell the result, the group is *unsettled*, and the caller computes it from the tables.
#pragma once

#include "pg/live/ledger.h"

namespace pg::live {

struct Group {
  Edit edit;
  std::span<NullableDatum> values;  // The keys, and then the states.
  NullableDatum* lost =
      nullptr;  // For each state: null unless an argument has left. For a min or a max, the most extreme that has.
  int64 gained_rows = 0;
  bool has_opaque_change = false;
  Group* next = nullptr;  // With the same hash.
};

class Groups {
 public:
  // Everything is allocated in the current memory context, and in the arena.
  Groups(ViewRun& run, Ledger& ledger);

  // Takes a row of delta_query().
  void add(Values row);
  // Call it after the last row.
  Vec<Group*> unsettled();
  // Takes a row of states_query(). A group that no change has touched is ignored.
  void settle(Values entry);
  // Call it last. Without `with_ledger`, the edits say only what becomes of the view's rows.
  Vec<Edit> edits(const RowMaker& maker, bool with_ledger);

 private:
  struct Table {
    Section section;
    ir::HashMap<int64, Group*> by_hash;
    Vec<Group*> all;
  };

  Group* find(Table& table, Values keys, int64 hash) const;
  Group& find_or_load(Table& table, Values keys);
  void apply(Group& group, std::size_t state, Datum argument, int weight);
  NullableDatum kept(std::size_t state, Datum value) const;
  bool is_more_extreme(std::size_t state, Datum value, Datum other) const;
  void keep_extreme(NullableDatum& extreme, std::size_t state, Datum argument) const;
  bool is_settled(Group& group) const;
  void add_row_edits(const Group& group, Vec<Edit>& edits);

  NullableDatum& state_of(Group& group, std::size_t state) const { return group.values[model_.keys.size() + state]; }

  const Model& model_;
  Ledger& ledger_;
  MemoryContext memory_;
  Table groups_;
  Vec<Table*> tallies_;  // By state. Null for a state that has none.
  bool has_inexact_key_ = false;
};

}  // namespace pg::live
