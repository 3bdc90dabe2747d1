// Tells, while planning, whether a date or a time is far from the limits of its type.
#pragma once

#include "pg/server.h"

namespace pg {

// Returns an upper bound, in days, on the distance of a date or time from the year 2000, or on the length of an
// interval. The bound is infinite unless the value is built from constants and the current time by addition, casts and
// truncation: a parameter or `to_date` might yield the last representable day.
double days_within(ScalarRef value);

}  // namespace pg
