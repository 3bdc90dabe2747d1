// Writes autopilot's history for the pages that show it.
#pragma once

#include "pg/report/json.h"

namespace pg {

// Writes an array with an object for each record that the user may see: of one statement, or of all.
void write_history(Json& json, std::optional<uint64> query_id);

}  // namespace pg
