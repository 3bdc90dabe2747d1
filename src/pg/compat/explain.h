// Includes all of the server's EXPLAIN interface, which 18 split into three headers.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "commands/explain.h"
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif
}
