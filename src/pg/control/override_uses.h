// Remembers when each override last applied, and when its hints last failed. The times are in shared memory if the
// library is preloaded, and otherwise cover only this connection.
#pragma once

#include "pg/server.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace pg {

void install_override_uses();

// Identifies an override among those of all databases. It is never zero.
uint64 override_key(int64 shape, const char* hints);

void note_override_use(uint64 key, bool has_failed);

struct OverrideUse {
  TimestampTz applied_at = 0;  // Zero for never, as is `failed_at`.
  TimestampTz failed_at = 0;
};
OverrideUse last_override_use(uint64 key);

}  // namespace pg
