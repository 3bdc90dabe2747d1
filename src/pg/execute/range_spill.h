// Lets a range join go on when its build rows do not fit in memory.
//
// The build rows are sorted on disk in the order of the index, and cut into parts that each fill it. A probe row goes
// from one part that may hold matches for it to the next, and waits for each in a temporary file. So it visits about
// as many parts as it has matches in, and knows at the last one whether it had any.
#pragma once

#include "pg/execute/range_index.h"

extern "C" {
#include "storage/buffile.h"
#include "utils/tuplesort.h"
}

namespace pg {

class RangeSpill {
 public:
  // `build_row` is a slot for minimal tuples, which `keys` can read.
  void init(RangeIndex* index, RangeKeyReader* keys, TupleTableSlot* build_row, RangeOrder* starts,
            RangeOrder* reaches);
  // Closes all files, and forgets all rows.
  void clear();
  bool is_in_use() const { return sort_ != nullptr; }
  int part_count() const { return part_count_; }

  // Moves the index's rows to disk.
  void take_from_index();
  // Takes the index's last rows, cuts all rows into parts, and loads the first into the index.
  void finish();
  // Loads the next part into the index. False after the last.
  bool load_next_part();
  bool is_at_first_part() const { return current_ == 0; }

  // Keeps a probe row for the next part that may hold matches for it. False if there is none.
  bool defer(const RangeKey& key, TupleTableSlot* row, bool has_match);
  // Reads a probe row that was kept for the current part into a slot for minimal tuples. False after the last.
  bool read_deferred(TupleTableSlot* row, bool* has_match);

 private:
  struct Part {
    uint32 first_hash;
    uint32 last_hash;
    RangeEnd first_low;
    RangeEnd highest;
    BufFile* probes;  // Null if it has none.
  };

  void begin_sort();
  void fill_index();

  RangeIndex* index_;
  RangeKeyReader* keys_;
  TupleTableSlot* build_row_;
  RangeOrder* starts_;
  RangeOrder* reaches_;
  MemoryContext memory_;

  Tuplesortstate* sort_;
  TupleTableSlot* sort_input_;
  TupleTableSlot* sort_output_;
  Part* parts_;
  int part_count_;
  int current_;
};

}  // namespace pg
