// Drops cached plans where the server does not do so by itself.
#pragma once

#include "pg/server.h"

namespace pg {

// Drops the connection's cached plans. Call it from the assign hook of the named setting, when its value changes.
//
// It does nothing for a function's SET clause, on entry or on exit, as that would drop every plan on every call. The
// function's own statements are planned under its setting in any case.
void reset_plans_for(const char* setting);

// `drop_cached` has the connection's plan cache make one plan anew, which `make_droppable` must have prepared.
void make_droppable(PlannedStmt* plan);
void drop_cached(const PlannedStmt* plan);

// Whether a droppable plan depends on a function that is not built in.
bool calls_users_functions(const PlannedStmt* plan);
// A counter that moves on whenever the connection hears of a change to any function.
uint32 function_changes();

}  // namespace pg
