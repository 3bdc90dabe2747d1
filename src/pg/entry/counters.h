// How many statements each planner got, and why. Server-wide if the library is preloaded, otherwise this connection's.
#pragma once

#include "pg/entry/verdict.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace pg {

void install_counters();

// `ms` is the optimizer's own time, without the stock planner's after a fallback.
void count_statement(const Verdict& verdict, double ms);

void visit_counters(FunctionRef<void(const Verdict&, uint64 statements, double ms)> visit);
TimestampTz counting_since();
bool counters_are_shared();
void reset_counters();

}  // namespace pg
