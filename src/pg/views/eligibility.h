// Decides whether a statement may be answered from materialized views at all.
#pragma once

#include "pg/request.h"

namespace pg {

// Each returns why views must not be used, or null if they may. The first tests the session's state, which applies to
// any statement. The second also tests the statement itself.
const char* why_views_are_off();
const char* why_views_are_off(const Request& request);

}  // namespace pg
