// A join's bitmap of keys, handed down to the scan that its probe key comes from (sideways information passing). The
// scan then drops the rows that the join would, before the operators in between work on them.
#pragma once

#include "batch/join_index.h"
#include "pg/batch/values.h"

namespace pg::batch {

class KeyFilter {
 public:
  // `index` is null while the join does not have its whole build side in memory. It has one key, of a word type.
  void use(const JoinIndex* index) { *this = KeyFilter(index); }
  KeyFilter() = default;

  // A filter that passes most rows is not worth its time. It is tried again now and then, as the rows may change.
  bool should_test() { return index_ != nullptr && (pause_ == 0 || --pause_ == 0); }

  Selection keep_candidates(Vector key, Selection rows, RowList& out) {
    constexpr int batches_to_pause = 16;
    HashCode codes[most_rows];
    const KeyColumn column{key};
    const std::size_t tested = rows.size();
    rows = index_->candidates({&column, 1}, rows, codes, out);
    if (2 * rows.size() > tested) pause_ = batches_to_pause;
    return rows;
  }

 private:
  explicit KeyFilter(const JoinIndex* index) : index_(index) {}

  const JoinIndex* index_ = nullptr;
  int pause_ = 0;
};

}  // namespace pg::batch
