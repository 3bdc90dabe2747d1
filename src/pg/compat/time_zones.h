// Version differences in resolving time zone abbreviations.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "pgtime.h"
#include "utils/datetime.h"
}

namespace pg::compat {

// Since 18, an abbreviation is looked up in the session's `TimeZone` before `timezone_abbreviations`.
constexpr bool abbreviations_depend_on_time_zone = PG_VERSION_NUM >= 180000;

// Looks up a lower-case abbreviation. Returns TZ or DTZ and sets `offset`, returns DYNTZ and sets `zone`, or returns
// UNKNOWN_FIELD. For an abbreviation that refers to an unknown zone, the result is empty since 16, and 15 raises an
// error.
inline std::optional<int> decode_zone_abbreviation(char* name, int* offset, pg_tz** zone) {
#if PG_VERSION_NUM >= 160000
  int kind = UNKNOWN_FIELD;
  DateTimeErrorExtra error{};
  if (DecodeTimezoneAbbrev(0, name, &kind, offset, zone, &error) != 0) return std::nullopt;
  return kind;
#else
  return DecodeTimezoneAbbrev(0, name, offset, zone);
#endif
}

}  // namespace pg::compat
