// The boundary between the server's errors (`longjmp`) and C++ exceptions. All use of the core happens inside it.
//
// A server error jumps across our stack frames. That is safe because they own nothing but arena memory, which is freed
// here. The error continues to the server unchanged, because it may be a cancel or may have left locks held.
//
// An exception must never reach a C frame. It is caught here, and becomes either a fallback or a server error.
#pragma once

#include "pg/server.h"

namespace pg {

// Why the optimizer gave up on a statement, which the stock planner must then plan.
struct Fallback {
  Reason reason;
  const char* detail = nullptr;  // Optional text for the message, in the caller's memory context.
};

// Runs `work` with a fresh arena, and enforces the limits on memory and stack depth. Returns a Fallback if `work` threw
// Unsupported, and raises a server error for any other exception. Calls may nest.
std::optional<Fallback> run_in_error_boundary(FunctionRef<void()> work);

}  // namespace pg
