// Takes a batch of heap tuples apart into vectors.
//
// It goes through the attributes from first to last, each for all rows at once, and keeps for each row the place of its
// next attribute. It goes only as far as it is asked to, so the attributes after a filter's are read only for the rows
// that pass. A run of unwanted attributes of one size is skipped in one step, by counting those that are not null.
#pragma once

#include "pg/batch/expression.h"

extern "C" {
#include "access/htup_details.h"
}

namespace pg::batch {

class HeapColumns final : public Columns {
 public:
  // `vars` are all the columns that may be asked for.
  HeapColumns(TupleDesc description, const List* vars, int capacity);

  bool has_any() const { return !steps_.empty(); }

  // Starts a batch. The caller puts its tuples into the array that is returned.
  HeapTupleHeader* start_batch() {
    steps_taken_ = 0;
    return tuples_;
  }
  Vector column(const Var* var, Selection rows) override;

  // One pass over the rows: for one attribute, or for a run of unwanted ones.
  struct Step {
    int attribute;  // Counted from zero.
    int count;
    int length;
    std::uintptr_t alignment;
    bool by_value;
    Vector out;  // Without storage if the attribute is not wanted.
    // The value of an attribute that was added with a default, for the tuples that were written before.
    std::optional<Datum> missing;
  };

 private:
  void take(const Step& step, Selection rows);

  std::span<Step> steps_;
  std::span<std::size_t> step_of_;  // By attribute.
  std::size_t steps_taken_ = 0;
  HeapTupleHeader* tuples_;
  std::uintptr_t* places_;
  std::uint64_t* present_;  // A bit for each attribute that is not null, among the 64 that the next one belongs to.
};

}  // namespace pg::batch
