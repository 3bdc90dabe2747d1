#include "pg/catalog/calendar_call.h"

#include "pg/catalog/calculator.h"
#include "pg/compat/time_zones.h"

extern "C" {
#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

struct NamedUnit {
  const char* name;
  CalendarUnit unit;
};

// In the order of CalendarUnit.
constexpr NamedUnit truncations[] = {{"second", CalendarUnit::second},   {"minute", CalendarUnit::minute},
                                     {"hour", CalendarUnit::hour},       {"day", CalendarUnit::day},
                                     {"week", CalendarUnit::week},       {"month", CalendarUnit::month},
                                     {"quarter", CalendarUnit::quarter}, {"year", CalendarUnit::year}};
// The further fields of EXTRACT, each with the unit throughout which it stays the same.
constexpr NamedUnit fields[] = {{"dow", CalendarUnit::day},     {"isodow", CalendarUnit::day},
                                {"doy", CalendarUnit::day},     {"isoyear", CalendarUnit::week},
                                {"decade", CalendarUnit::year}, {"century", CalendarUnit::year}};
constexpr NamedUnit patterns[] = {{"YYYY", CalendarUnit::year}, {"MM", CalendarUnit::month}, {"DD", CalendarUnit::day}};

const char* text_of(ScalarRef scalar) {
  return scalar->is(ScalarKind::constant) ? TextDatumGetCString(datum_of(scalar)) : "";
}

std::optional<CalendarUnit> unit_named(ScalarRef name, Span<NamedUnit> units) {
  const char* text = text_of(name);
  const auto found = std::ranges::find_if(units, [&](const NamedUnit& u) { return pg_strcasecmp(text, u.name) == 0; });
  return found != units.end() ? std::optional(found->unit) : std::nullopt;
}

std::optional<CalendarUnit> unit_of_field(ScalarRef name) {
  const auto unit = unit_named(name, truncations);
  if (unit == CalendarUnit::second) return std::nullopt;  // That field has a fraction.
  return unit ? unit : unit_named(name, fields);
}

std::optional<CalendarUnit> unit_of_format(std::string_view format) {
  std::optional<CalendarUnit> finest;
  while (!format.empty()) {
    const auto* pattern =
        std::ranges::find_if(patterns, [&](const NamedUnit& u) { return format.starts_with(u.name); });
    if (pattern == std::end(patterns)) return std::nullopt;
    finest = std::min(finest.value_or(pattern->unit), pattern->unit);
    format.remove_prefix(strlen(pattern->name));
    format.remove_prefix(std::min(format.find_first_not_of("-/. "), format.size()));
  }
  return finest;
}

// What a zone's name means to AT TIME ZONE, where an abbreviation comes first. Neither member is set for a name that is
// invalid, or an abbreviation whose meaning has changed over the years.
struct ZoneRules {
  pg_tz* rules = nullptr;
  std::optional<long> offset;
};

ZoneRules rules_of(ScalarRef zone) {
  pg_tz* rules = session_timezone;
  if (zone != nullptr) {
    const char* name = text_of(zone);
    int offset = 0;
    char* lower_name = downcase_truncate_identifier(name, static_cast<int>(strlen(name)), false);
    const int kind = compat::decode_zone_abbreviation(lower_name, &offset, &rules).value_or(DYNTZ);
    if (kind == TZ || kind == DTZ) return {.offset = offset};
    rules = kind == UNKNOWN_FIELD ? pg_tzset(name) : nullptr;
  }
  long offset = 0;
  return {rules, rules != nullptr && pg_get_timezone_offset(rules, &offset) ? std::optional(offset) : std::nullopt};
}

std::optional<CalendarCall> reading(ScalarRef call, std::size_t argument, std::optional<CalendarUnit> unit,
                                    bool is_bucket, ScalarRef zone = nullptr) {
  const ScalarRef time = call->args[argument];
  if (!unit || (zone != nullptr && !zone->is(ScalarKind::constant))) return std::nullopt;
  if (time->type->id != TIMESTAMPTZOID) return CalendarCall{as_local_time(time), *unit, argument, is_bucket};
  // Within a day, an instant keeps its offset from UTC, which the local time does not tell.
  if (*unit < CalendarUnit::day) return std::nullopt;
  // For an abbreviation such as MSK, `date_trunc` follows a whole zone, and AT TIME ZONE only that name's own offsets.
  if (const ZoneRules meaning = rules_of(zone); meaning.rules == nullptr && !meaning.offset) return std::nullopt;
  return CalendarCall{{time, zone}, *unit, argument, is_bucket};
}

}  // namespace

const char* name_of(CalendarUnit unit) { return truncations[static_cast<int>(unit)].name; }

double seconds_of(CalendarUnit unit) {
  constexpr double day = SECS_PER_DAY;
  constexpr double seconds[] = {1, SECS_PER_MINUTE, SECS_PER_HOUR, day, 7 * day, 30 * day, 91 * day, 365 * day};
  return seconds[static_cast<int>(unit)];
}

std::optional<long> LocalTime::fixed_offset() const { return is_instant() ? rules_of(zone).offset : 0; }

bool LocalTime::is_in_session_zone() const {
  const ZoneRules own = rules_of(zone);
  return own.rules == session_timezone || (own.offset && own.offset == rules_of(nullptr).offset);
}

LocalTime as_local_time(ScalarRef scalar) {
  const Oid function = function_of(scalar);
  if (function == F_TIMEZONE_TEXT_TIMESTAMPTZ && scalar->args[0]->is(ScalarKind::constant))
    return {scalar->args[1], scalar->args[0]};
  return {function == F_TIMESTAMP_TIMESTAMPTZ || function == F_TIMESTAMP_DATE ? scalar->args[0] : scalar};
}

std::optional<CalendarCall> as_calendar_call(ScalarRef scalar) {
  const Span<ScalarRef> args = scalar->args;
  switch (function_of(scalar)) {
    case F_DATE_TRUNC_TEXT_TIMESTAMP:
    case F_DATE_TRUNC_TEXT_TIMESTAMPTZ: return reading(scalar, 1, unit_named(args[0], truncations), true);
    case F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT: return reading(scalar, 1, unit_named(args[0], truncations), true, args[2]);
    case F_DATE_TIMESTAMP:
    case F_DATE_TIMESTAMPTZ: return reading(scalar, 0, CalendarUnit::day, true);
    case F_EXTRACT_TEXT_DATE:
    case F_EXTRACT_TEXT_TIMESTAMP:
    case F_EXTRACT_TEXT_TIMESTAMPTZ:
    case F_DATE_PART_TEXT_TIMESTAMP:
    case F_DATE_PART_TEXT_TIMESTAMPTZ: return reading(scalar, 1, unit_of_field(args[0]), false);
    case F_TO_CHAR_TIMESTAMP_TEXT:
    case F_TO_CHAR_TIMESTAMPTZ_TEXT: return reading(scalar, 0, unit_of_format(text_of(args[1])), false);
    default: return std::nullopt;
  }
}

}  // namespace pg
