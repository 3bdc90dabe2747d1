// Counts the statements that each planner handled, by reason, for the view `optimizer.stats`. The counters are in
// shared memory if the library is preloaded, and otherwise cover only this connection.
#pragma once

#include "pg/entry/verdict.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace pg {

void install_counters();

// Counts one statement. `ms` is the time spent in the optimizer, without the stock planner's time after a fallback.
void count_statement(const Verdict& verdict, double ms);

void visit_counters(FunctionRef<void(const Verdict&, uint64 statements, double ms)> visit);
TimestampTz counting_since();
bool counters_are_shared();
void reset_counters();

}  // namespace pg
