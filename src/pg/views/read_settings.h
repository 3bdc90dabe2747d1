// The settings that a view's expressions read although the server calls them immutable, as `float8::text` reads
// `extra_float_digits`. The view answers only where they are what they were for its refresh.
#pragma once

#include "pg/server.h"

namespace pg {

// Both add a name with its present value to a list of such pairs.
List* note_setting(List* settings, const char* name);
// What a time zone's name means if it is an abbreviation. That follows from `timezone_abbreviations`, and from 18 from
// `TimeZone` too.
List* note_time_zone(List* settings, const char* zone);

// Null if each has that value still.
const char* why_settings_differ(const List* settings);

}  // namespace pg
