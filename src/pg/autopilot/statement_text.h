// The text of a running statement, as the history keeps it.
#pragma once

#include "pg/server.h"

extern "C" {
#include "executor/execdesc.h"
}

namespace pg::autopilot {

// The text with a placeholder for each constant. Null if the statement's own text cannot be found.
char* text_without_values(const QueryDesc* execution);

// A sample from which the execution can be repeated: a JSON object with its `query`, in which each parameter has its
// value, and its `settings`. Those are the search path, the time zone, and the application's own, which policies read.
// Null unless the statement is a query that a client could have sent.
char* sample_of(const QueryDesc* execution);

}  // namespace pg::autopilot
