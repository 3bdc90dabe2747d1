// Checks that the extension's SQL objects are of the same version as the loaded library. They differ between installing
// a new release and running ALTER EXTENSION optimizer UPDATE.
#pragma once

#include "pg/server.h"

namespace pg {

// Whether this database has the extension at the library's own version. Only then may the extension's tables be read.
bool has_matching_extension();

// Raises an error unless the versions match. Every SQL function calls this, because another version may have declared
// the function with other arguments and results than the code expects.
void require_matching_extension();

}  // namespace pg
