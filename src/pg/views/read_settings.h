// Records and compares the settings that a view's expressions read although they are marked immutable, as
// `float8::text` reads `extra_float_digits`. The view is used only in sessions where they have the values they had for
// its refresh.
#pragma once

#include "pg/server.h"

namespace pg {

// Adds a setting's name and current value to a list of such pairs, and returns the list.
List* note_setting(List* settings, const char* name);
// Like note_setting, but records what a time zone name currently means as an abbreviation. That depends on
// `timezone_abbreviations`, and since 18 on `TimeZone` too.
List* note_time_zone(List* settings, const char* zone);

// Gives the settings their recorded values, until the end of the innermost level of NewGUCNestLevel.
void adopt_settings(const List* settings);

// Returns a message that names a setting whose value differs from the recorded one, or null if none does.
const char* why_settings_differ(const List* settings);

}  // namespace pg
