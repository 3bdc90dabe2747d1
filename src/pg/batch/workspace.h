// The memory of a batch operator: for the values of one batch, and for a hash table.
#pragma once

#include "pg/batch/values.h"

extern "C" {
#include "executor/executor.h"
}

namespace pg::batch {

// Holds the values that are computed for one batch, and makes the batches smaller if those are large.
class Workspace {
 public:
  // `rows` is the largest batch that is of any use.
  explicit Workspace(PlanState* node, int rows = most_rows);

  // Frees the last batch's values. Returns how many rows the next may have, which is at most `limit`.
  int start_batch(int limit);
  bool is_full() const { return MemoryContextMemAllocated(memory, false) > budget_; }

  // Returns what `run` returns when it is called in a memory context that lasts until the next such call.
  template <class Run>
  auto in_scratch(Run run) const {
    CHECK_FOR_INTERRUPTS();
    ResetExprContext(scratch);
    return in_context(scratch->ecxt_per_tuple_memory, run);
  }

  PlanState* const node;
  const int capacity;  // The rows of each vector. Fewer under a small `work_mem`.
  MemoryContext const memory;
  ExprContext* const scratch;

 private:
  std::size_t budget_;
  int limit_ = 2;
};

// The memory of a hash table and of the values in it, which may take `work_mem` times `hash_mem_multiplier`.
class TableMemory final : public std::pmr::memory_resource {
 public:
  TableMemory();

  std::size_t used() const { return MemoryContextMemAllocated(context, false); }
  std::size_t peak() const { return std::max(peak_, used()); }
  std::size_t chunk_bytes() const { return std::min<std::size_t>(limit / 16, 64 * 1024); }
  void reset();

  const std::size_t limit;
  MemoryContext const context;

 private:
  void* do_allocate(std::size_t bytes, std::size_t) override { return MemoryContextAllocHuge(context, bytes); }
  void do_deallocate(void* pointer, std::size_t, std::size_t) override { pfree(pointer); }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::size_t peak_ = 0;
};

// Raises the executor's error unless the user may call the function.
void require_right_to_call(Oid function, ObjectType kind = OBJECT_FUNCTION);

}  // namespace pg::batch
