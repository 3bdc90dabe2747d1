// After an upgrade, and until ALTER EXTENSION optimizer UPDATE, the library meets SQL objects that it does not know.
#pragma once

#include "pg/server.h"

namespace pg {

// Whether this database has the extension, at the library's own version. Only then may its tables be read.
bool has_matching_extension();

// For every SQL function, whose declared arguments and results may not be the ones that the code expects.
void require_matching_extension();

}  // namespace pg
