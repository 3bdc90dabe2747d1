// The two ways in which planning stops early: the host interrupts it, or it gives up with a reason.
#pragma once

#include <cstdint>

namespace optimizer {

// The host's check for a query cancel and for stack overflow, which may throw or `longjmp`. It is set once.
inline void (*interrupt_check)() = nullptr;

// Call in every long loop and every recursion.
inline void check_interrupts() {
  if (interrupt_check != nullptr) interrupt_check();
}

// Why a statement is planned by the stock planner.
enum class Reason : std::uint8_t {
  simple_statement,
  write,
  row_locks,
  modifying_cte,  // No longer occurs.
  updatable_cursor,
  foreign_pushdown,
  partitionwise,  // No longer occurs. Its name and number stay valid.
  varying_tablesample,
  unusual_grouping,
  unknown_construct,
  too_deep,
  rewrite_budget,
  timeout,
  memory_limit,
  no_plan,
  other_hook,
  current_of,
  no_recheck,
};

const char* describe(Reason reason);

// Thrown to hand the statement to the stock planner. No other exception or error causes a fallback.
struct Unsupported {
  Reason reason;
  const char* detail = nullptr;
};

// Thrown when one of the optimizer's own invariants is broken. It ends the statement with an internal error, and is
// never hidden by a fallback.
struct InternalError {
  const char* message;
};

}  // namespace optimizer
