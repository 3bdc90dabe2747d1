#include "pg/views/read_settings.h"

#include "pg/compat/time_zones.h"
#include "pg/support/local_setting.h"

extern "C" {
#include "parser/scansup.h"
#include "pgtime.h"
#include "utils/datetime.h"
#include "utils/float.h"
#include "utils/guc.h"
}

namespace pg {
namespace {

constexpr std::string_view zone_prefix = "meaning of time zone ";

char* meaning_of_zone(const char* zone) {
  char* lower = downcase_truncate_identifier(zone, static_cast<int>(strlen(zone)), false);
  int offset = 0;
  pg_tz* rules = nullptr;
  const std::optional<int> kind = compat::decode_zone_abbreviation(lower, &offset, &rules);
  if (!kind) return pstrdup("invalid");
  if (kind == DYNTZ) return pstrdup(pg_get_timezone_name(rules));
  return *kind == TZ || *kind == DTZ ? psprintf("%d", offset) : pstrdup("no abbreviation");
}

char* value_of(const char* name) {
  if (std::string_view(name).starts_with(zone_prefix)) return meaning_of_zone(name + zone_prefix.size());
  // Treat all positive values as equal. They all select the shortest exact output, and some drivers set their own.
  if (strcmp(name, "extra_float_digits") == 0) return psprintf("%d", std::min(extra_float_digits, 1));
  return pstrdup(GetConfigOption(name, false, false));
}

}  // namespace

List* note_setting(List* settings, const char* name) {
  return list_append_unique(settings, list_make2(makeString(pstrdup(name)), makeString(value_of(name))));
}

List* note_time_zone(List* settings, const char* zone) {
  return note_setting(settings, psprintf("%s%s", zone_prefix.data(), zone));
}

void adopt_settings(const List* settings) {
  for (const List* pair : each<List>(settings)) {
    const char* name = strVal(linitial(pair));
    if (!std::string_view(name).starts_with(zone_prefix)) set_locally(name, strVal(lsecond(pair)));
  }
}

const char* why_settings_differ(const List* settings) {
  for (const List* pair : each<List>(settings)) {
    const char* name = strVal(linitial(pair));
    if (strcmp(value_of(name), strVal(lsecond(pair))) != 0) return psprintf("it was refreshed under another %s", name);
  }
  return nullptr;
}

}  // namespace pg
