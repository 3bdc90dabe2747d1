#include "pg/support/lasting_arena.h"

namespace pg {
namespace {

// Returns false if memory has run out.
bool run_with_own_arena(FunctionRef<void()> work) noexcept {
  const auto allocate = [](void*, std::size_t bytes) { return palloc_extended(bytes, MCXT_ALLOC_NO_OOM); };
  ir::Arena arena(allocate, nullptr);
  ir::Arena* const outer = std::exchange(ir::Arena::current, &arena);
  bool is_done = true;
  try {
    work();
  } catch (const std::bad_alloc&) {
    is_done = false;
  }
  ir::Arena::current = outer;
  return is_done;
}

}  // namespace

void with_lasting_arena(FunctionRef<void()> work) {
  if (!run_with_own_arena(work)) ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
}

}  // namespace pg
