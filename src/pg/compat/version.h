// The server versions that the extension supports. Every other header of this folder includes this one.
#pragma once

#include "pg/server.h"

// Another version has other plan nodes and built-in functions. The code might compile for it and return wrong rows.
#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "optimizer supports PostgreSQL 15 to 18 only"
#endif

namespace pg::compat {

// The major version of the server, for labelling stored data. To test for a feature, add a named constant instead.
constexpr int major_version = PG_MAJORVERSION_NUM;

}  // namespace pg::compat
