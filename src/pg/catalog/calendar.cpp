#include "pg/catalog/calendar.h"

#include "pg/catalog/calculator.h"
#include "pg/catalog/calendar_call.h"
#include "pg/catalog/days_within.h"

extern "C" {
#include "catalog/pg_collation.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

// No clock is moved by more than this, nor twice within it. range_end.h assumes the same.
constexpr Interval clock_change{25 * USECS_PER_HOUR, 0, 0};
// A time within this many days of the year 2000 is far from overflow.
constexpr double safe_days = 1000000;

ScalarRef without_relabel(ScalarRef scalar) {
  while (scalar->is(ScalarKind::relabel)) scalar = scalar->args[0];
  return scalar;
}

bool is_time(ScalarRef scalar) {
  return ir::contains(Span<Oid>{DATEOID, TIMESTAMPOID, TIMESTAMPTZOID}, scalar->type->id);
}

bool is_same_zone(ScalarRef a, ScalarRef b) {
  if (a == nullptr || b == nullptr) return a == b;
  return pg_strcasecmp(TextDatumGetCString(datum_of(a)), TextDatumGetCString(datum_of(b))) == 0;
}

// Also matches the start of a day or more, cast to `date`, or turned back into an instant in its own zone.
std::optional<CalendarCall> as_bucket(ScalarRef scalar) {
  const Oid function = function_of(scalar);
  if (function == F_DATE_TIMESTAMP || function == F_TIMEZONE_TEXT_TIMESTAMP) {
    const auto inner = as_calendar_call(scalar->args.back());
    const bool keeps_zone = function == F_DATE_TIMESTAMP || (inner && scalar->args[0] == inner->local.zone);
    if (inner && inner->is_bucket && inner->unit >= CalendarUnit::day && keeps_zone) return inner;
  }
  const auto call = as_calendar_call(scalar);
  return call && call->is_bucket ? call : std::nullopt;
}

bool reads_same_time(ScalarRef time, const LocalTime& local) {
  const LocalTime own = as_local_time(time);
  return without_relabel(own.time) == without_relabel(local.time) &&
         (own.time == time || is_same_zone(own.zone, local.zone));
}

// The width in seconds, if the scalar is a `date_bin` whose width and origin cannot make it fail.
std::optional<double> bin_width(ScalarRef scalar) {
  const Oid function = function_of(scalar);
  if (function != F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP && function != F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ)
    return std::nullopt;
  for (const ScalarRef argument : {scalar->args[0], scalar->args[2]}) {
    if (!argument->is(ScalarKind::constant) || days_within(argument) >= safe_days) return std::nullopt;
  }
  const Interval* stride = DatumGetIntervalP(datum_of(scalar->args[0]));
  const int64 width = stride->time + stride->day * USECS_PER_DAY;
  return stride->month == 0 && width > 0 ? std::optional(static_cast<double>(width) / USECS_PER_SEC) : std::nullopt;
}

// `time COMPARISON value`, where the value reads no column.
struct TimeBound {
  ScalarRef time;
  ir::Comparison comparison;
  ScalarRef value;

  bool is_lower() const { return comparison > ir::Comparison::equal; }
};

std::optional<TimeBound> as_time_bound(ServerCatalog& catalog, ScalarRef predicate) {
  if (!predicate->is(ScalarKind::comparison) || predicate->has(Features::is_volatile)) return std::nullopt;
  const ir::Comparison comparison = predicate->function->comparison;
  if (comparison == ir::Comparison::other || comparison == ir::Comparison::equal ||
      predicate->function->family != catalog.type(TIMESTAMPOID)->family ||
      !std::ranges::all_of(predicate->args, is_time))
    return std::nullopt;
  const Span<ScalarRef> args = predicate->args;
  if (args[1]->columns.empty()) return TimeBound{args[0], comparison, args[1]};
  return args[0]->columns.empty() ? std::optional(TimeBound{args[1], ir::commuted(comparison), args[0]}) : std::nullopt;
}

// Builds expressions over times.
class Clock : public Calculator {
 public:
  Clock(ServerCatalog& catalog, ir::Builder& build) : Calculator(catalog, build), catalog_(catalog) {}

  ScalarRef text(const char* value) const {
    return catalog_.to_scalar(
        build(), as_node(makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1, CStringGetTextDatum(value), false, false)));
  }

  ScalarRef timestamp(const LocalTime& local) const {
    if (local.zone == nullptr) return cast(local.time, TIMESTAMPOID);
    return call(F_TIMEZONE_TEXT_TIMESTAMPTZ, {local.zone, local.time});
  }

  ScalarRef instant(ScalarRef timestamp, ScalarRef zone) const {
    return zone == nullptr ? cast(timestamp, TIMESTAMPTZOID) : call(F_TIMEZONE_TEXT_TIMESTAMP, {zone, timestamp});
  }

  ScalarRef truncated(CalendarUnit unit, ScalarRef timestamp) const {
    return call(F_DATE_TRUNC_TEXT_TIMESTAMP, {text(name_of(unit)), timestamp});
  }

  // A `timestamp` as a value of `type`.
  ScalarRef converted(ScalarRef timestamp, Oid type, ScalarRef zone) const {
    return type == TIMESTAMPTZOID ? instant(timestamp, zone) : cast(timestamp, type);
  }

  // The local time beyond which every time passes the bound. `zone` is that in which the bound's time is read. Around a
  // change of the clocks, a later instant may have an earlier local time, so the offsets before and after count too.
  ScalarRef local_limit(const TimeBound& bound, ScalarRef zone) const {
    const bool is_instant = bound.time->type->id == TIMESTAMPTZOID;
    const LocalTime end{is_instant ? cast(bound.value, TIMESTAMPTZOID) : bound.value, is_instant ? zone : nullptr};
    ScalarRef limit = timestamp(end);
    if (!end.is_instant() || (end.zone != nullptr && end.fixed_offset())) return limit;
    for (const bool is_earlier : {true, false}) {
      const ScalarRef nearby = timestamp({add(end.time, interval(clock_change), is_earlier), end.zone});
      limit = call(bound.is_lower() ? F_TIMESTAMP_LARGER : F_TIMESTAMP_SMALLER,
                   {limit, add(nearby, interval(clock_change), !is_earlier)});
    }
    return limit;
  }

  // `chosen` where the value is far from overflow, and otherwise the infinity that leaves no bucket whole.
  ScalarRef guarded(const TimeBound& bound, ScalarRef chosen) const {
    const Oid type = bound.value->type->id;
    const ScalarRef is_safe = build().all_of({compare(bound.value, ir::Comparison::greater, parsed(type, "1000-01-01")),
                                              compare(bound.value, ir::Comparison::less, parsed(type, "9000-01-01"))});
    return choose(is_safe, chosen, parsed(chosen->type->id, bound.is_lower() ? "infinity" : "-infinity"));
  }

 private:
  ServerCatalog& catalog_;
};

}  // namespace

ScalarRef ServerCalendar::from_bucket(ir::Builder& build, ScalarRef value, ScalarRef bucket, ScalarRef stored) {
  const auto wanted = as_calendar_call(value);
  const auto given = wanted ? as_bucket(bucket) : std::nullopt;
  if (!given || wanted->local.time != given->local.time || !lies_within(given->unit, wanted->unit)) return nullptr;
  const ScalarRef zone = given->local.zone;
  if (!is_same_zone(zone, wanted->local.zone)) {
    if (zone != nullptr && wanted->local.zone != nullptr) return nullptr;
    if (!(zone != nullptr ? given : wanted)->local.is_in_session_zone()) return nullptr;
    has_assumed_time_zone_ = true;
  }
  // The call reads the start of the bucket in place of the time.
  const Clock clock(catalog_, build);
  Vec<ScalarRef> args = ir::to_vec(value->args);
  const Oid type = args[wanted->argument]->type->id;
  if (stored->type->id != type)
    stored =
        clock.converted(clock.timestamp({stored, stored->type->id == TIMESTAMPTZOID ? zone : nullptr}), type, zone);
  args[wanted->argument] = stored;
  return build.with_args(value, args);
}

std::optional<ir::BucketSplit> ServerCalendar::split(ir::Builder& build, ScalarRef predicate, ScalarRef bucket) {
  using enum ir::Comparison;
  const auto bound = as_time_bound(catalog_, predicate);
  if (!bound) return std::nullopt;
  const auto given = as_bucket(bucket);
  const auto width = given ? seconds_of(given->unit) : bin_width(bucket);
  if (!width || !(given ? reads_same_time(bound->time, given->local) : bound->time == bucket->args[1]))
    return std::nullopt;
  // Where the clocks change, a cast to `timestamp` does not keep the order of instants.
  if (!given && bucket->type->id == TIMESTAMPOID && bound->value->type->id == TIMESTAMPTZOID) return std::nullopt;
  const bool is_safe = days_within(bound->value) < safe_days;
  if (!is_safe && bound->value->is_literal()) return std::nullopt;

  // The limit is the bucket of the last time that may fail the bound, or of the first.
  const Clock clock(catalog_, build);
  ScalarRef limit = given ? clock.local_limit(*bound, given->local.zone) : clock.cast(bound->value, bucket->type->id);
  if (bound->comparison == greater_or_equal || bound->comparison == less_or_equal)
    limit = clock.add(limit, clock.interval({1, 0, 0}), /*subtracts=*/bound->is_lower());
  limit = given ? clock.converted(clock.truncated(given->unit, limit), bucket->type->id, given->local.zone)
                : clock.call(function_of(bucket), {bucket->args[0], limit, bucket->args[2]});
  if (!is_safe) limit = clock.guarded(*bound, limit);

  const ir::Comparison outside = bound->is_lower() ? less_or_equal : greater_or_equal;
  ScalarRef ragged = clock.compare(bucket, outside, limit);
  auto range = catalog_.prover().preimage(build, bucket, outside, limit, ir::Preimage::Precision::tight);
  if (!range) range = catalog_.prover().preimage(build, bucket, outside, limit, ir::Preimage::Precision::rough);
  if (range) ragged = build.all_of({range->range, ragged});
  return ir::BucketSplit{clock.compare(bucket, bound->is_lower() ? greater : less, limit), ragged, *width};
}

ScalarRef ServerCalendar::bounded_time(ScalarRef predicate) {
  const auto bound = as_time_bound(catalog_, predicate);
  return bound && bound->time->type->id != DATEOID && !as_calendar_call(bound->time) ? bound->time : nullptr;
}

ScalarRef ServerCalendar::bucket_for(ir::Builder& build, ScalarRef value) {
  const auto call = as_calendar_call(value);
  if (!call && !is_time(value)) return nullptr;
  const Clock clock(catalog_, build);
  LocalTime local = call ? call->local : as_local_time(value);
  if (local.is_instant() && local.zone == nullptr) local.zone = clock.text(pg_get_timezone_name(session_timezone));
  return clock.truncated(std::min(call ? call->unit : CalendarUnit::day, CalendarUnit::day), clock.timestamp(local));
}

}  // namespace pg
