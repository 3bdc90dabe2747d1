// The aggregate calls of a batch aggregate. Counts, exact sums and averages, and the extremes of word types run as
// kernels. Any other call goes through the aggregate's own functions.
#pragma once

#include "pg/batch/expression.h"

namespace pg::batch {

class Accumulator {
 public:
  // Adds each row's arguments, or in a final phase its partial state, to the state in `entries[row]`.
  virtual void add(Span<Vector> arguments, Selection rows, const Entry* entries) = 0;
  // Computes the result or the partial state of each of `entries`, with any memory for it in `workspace`.
  virtual void finish(const Entry* entries, Selection rows, Vector out, Workspace& workspace) = 0;

 protected:
  ~Accumulator() = default;
};

// The call must be of a built-in aggregate that has a combine function, without DISTINCT or ORDER BY. Its state starts
// at word `next_word` of an entry, which is advanced past it. Whatever the state points to goes into `memory`.
Accumulator* make_accumulator(const Aggref* call, int& next_word, MemoryContext memory, Workspace& workspace);

}  // namespace pg::batch
