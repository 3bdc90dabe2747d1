// Version differences in the server's settings (GUCs).
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "utils/guc.h"
#include "utils/guc_tables.h"
}

namespace pg::compat {

// Allocates the `extra` value of a check hook, which the server frees. Returns null if memory has run out. The server
// expects memory from guc_malloc since 16, and from malloc before.
inline void* allocate_guc_extra(std::size_t bytes) {
#if PG_VERSION_NUM >= 160000
  return guc_malloc(LOG, bytes);
#else
  return malloc(bytes);
#endif
}

// The server's record of the setting with this name, or null. Before 16 the settings are in one array.
inline const config_generic* find_setting(const char* name) {
#if PG_VERSION_NUM >= 160000
  return find_option(name, /*create_placeholders=*/false, /*skip_errors=*/true, DEBUG5);
#else
  for (const config_generic* setting : Span<config_generic*>(get_guc_variables(), GetNumConfigOptions())) {
    if (pg_strcasecmp(setting->name, name) == 0) return setting;
  }
  return nullptr;
#endif
}

// The server's records of all settings.
inline Span<config_generic*> all_settings() {
#if PG_VERSION_NUM >= 160000
  int count = 0;
  config_generic** settings = get_guc_variables(&count);
  return Span<config_generic*>(settings, count);
#else
  return Span<config_generic*>(get_guc_variables(), GetNumConfigOptions());
#endif
}

// Sets the search path that maintenance commands such as REFRESH run under. Since 17 it is `pg_catalog, pg_temp`.
// Earlier versions keep the caller's.
inline void use_maintenance_search_path() {
#if PG_VERSION_NUM >= 170000
  RestrictSearchPath();
#endif
}

}  // namespace pg::compat
