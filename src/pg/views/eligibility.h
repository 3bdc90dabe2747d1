// Which statements may read materialized views at all.
#pragma once

#include "pg/request.h"

namespace pg {

// Each is null if it may. The first holds for any statement just now.
const char* why_views_are_off();
const char* why_views_are_off(const Request& request);

}  // namespace pg
