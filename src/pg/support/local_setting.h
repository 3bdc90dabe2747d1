// Changes one of the server's settings temporarily.
#pragma once

#include "pg/server.h"

extern "C" {
#include "utils/guc.h"
}

namespace pg {

// Sets a setting until the end of the innermost subtransaction or level of NewGUCNestLevel.
inline void set_locally(const char* setting, const char* value) {
  set_config_option(setting, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

}  // namespace pg
