// Recognises the calls that read a time only down to a unit of the calendar: truncations, casts to `date`, EXTRACT, and
// `to_char` with a format of numbers.
#pragma once

#include "pg/server.h"

namespace pg {

enum class CalendarUnit : std::uint8_t { second, minute, hour, day, week, month, quarter, year };

const char* name_of(CalendarUnit unit);
double seconds_of(CalendarUnit unit);  // Its usual length.

// Whether each `fine` unit lies within one `coarse` unit. A week may straddle any longer one.
inline bool lies_within(CalendarUnit fine, CalendarUnit coarse) {
  return fine == coarse || (fine < coarse && fine != CalendarUnit::week);
}

// A time as a wall clock shows it.
struct LocalTime {
  ScalarRef time;            // A `timestamptz`, or a `timestamp` or `date`, which is local already.
  ScalarRef zone = nullptr;  // A constant. Null for the session's zone, and for a time that is local already.

  bool is_instant() const { return time->type->id == TIMESTAMPTZOID; }
  // The offset from UTC in seconds, if the zone has never had another.
  std::optional<long> fixed_offset() const;
  // Whether the zone is the session's, or gives the same local times.
  bool is_in_session_zone() const;
};

struct CalendarCall {
  LocalTime local;
  CalendarUnit unit;
  std::size_t argument;  // The position of the argument that leads to the time.
  bool is_bucket;        // The result is the start of the unit, as a `timestamp`, a `date` or a `timestamptz`.
};

std::optional<CalendarCall> as_calendar_call(ScalarRef scalar);

// Looks through a conversion to `timestamp`.
LocalTime as_local_time(ScalarRef scalar);

}  // namespace pg
