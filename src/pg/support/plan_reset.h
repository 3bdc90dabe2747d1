// Makes a change of one of our settings reach the cached plans, which the server does not do by itself.
#pragma once

namespace pg {

// Drops the connection's cached plans. Call it from the assign hook of the named setting, when its value changes.
//
// It does nothing for a function's SET clause, on entry or on exit, as that would drop every plan on every call. The
// function's own statements are planned under its setting in any case.
void reset_plans_for(const char* setting);

}  // namespace pg
