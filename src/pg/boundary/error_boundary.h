// The border between the server's errors and our exceptions.
//
// A server error `longjmp`s across our frames. That is safe because they own nothing but arena memory, which is freed
// here, and the error goes on to the server untouched: it may be a cancel, or have left locks held.
// An exception must never reach a C frame. It stops here, and becomes either a fallback or a server error.
#pragma once

#include "pg/server.h"

namespace pg {

struct Fallback {
  Reason reason;
  const char* detail = nullptr;  // In the caller's memory context.
};

// Runs `work` with a fresh arena, and may be re-entered from within it. Returns the reason if it threw Unsupported.
std::optional<Fallback> run_in_error_boundary(FunctionRef<void()> work);

}  // namespace pg
