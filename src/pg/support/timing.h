// The precision of the times that autopilot measures.
#pragma once

namespace pg {

// The processor's clock takes a system call to read, so waits that are shorter than this may count as work.
constexpr double negligible_wait_ms = 0.5;

}  // namespace pg
