#include "pg/batch/workspace.h"

#include "pg/compat/permissions.h"

extern "C" {
#include "catalog/objectaccess.h"
#include "executor/nodeHash.h"
}

namespace pg::batch {
namespace {

constexpr std::size_t kilobyte = 1024;
// The tables number their rows in 32 bits, and a row takes at least 24 bytes.
constexpr std::size_t largest_table_bytes = std::size_t{24} << 30;

// A context whose blocks stay small beside `limit`, so that the last one does not overshoot it by much.
MemoryContext bounded_context(const char* name, std::size_t limit) {
  const std::size_t block = std::clamp<std::size_t>(std::bit_floor(limit / 16), 8 * kilobyte, ALLOCSET_DEFAULT_MAXSIZE);
  return AllocSetContextCreateInternal(CurrentMemoryContext, name, 0, ALLOCSET_DEFAULT_INITSIZE, block);
}

}  // namespace

Workspace::Workspace(PlanState* node, int rows)
    : node(node),
      capacity(std::min(static_cast<int>(std::bit_floor<unsigned>(work_mem)), rows)),
      memory(bounded_context("batch values", capacity * kilobyte)),
      scratch(CreateExprContext(node->state)),
      budget_(capacity * kilobyte / 2) {}

int Workspace::start_batch(int limit) {
  const std::size_t used = MemoryContextMemAllocated(memory, false);
  MemoryContextReset(memory);
  // The first batches are small, as nothing is known yet about the size of their values.
  const std::size_t affordable = limit_ * budget_ / used;
  limit_ = static_cast<int>(std::clamp<std::size_t>(affordable, 1, std::min(4 * limit_, capacity)));
  return std::min(limit, limit_);
}

TableMemory::TableMemory()
    : limit(std::min(get_hash_memory_limit(), largest_table_bytes)), context(bounded_context("batch table", limit)) {}

void TableMemory::reset() {
  peak_ = peak();
  MemoryContextReset(context);
}

void require_right_to_call(Oid function, ObjectType kind) {
  if (!compat::may_execute(function)) aclcheck_error(ACLCHECK_NO_PRIV, kind, get_func_name(function));
  InvokeFunctionExecuteHook(function);
}

}  // namespace pg::batch
