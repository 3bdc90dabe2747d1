// The members of ServerRangeAnalyzer (range_analyzer.h) that reason about generate_series. Distances are counted in the
// series' own unit: one for integers, and a microsecond for times.
#include "pg/catalog/calls.h"
#include "pg/catalog/range_analyzer.h"

extern "C" {
#include "utils/date.h"
}

namespace pg {
namespace {

// How far an expression's value may lie from that of the series: `value - s` is from `least` to `most`.
struct Offset {
  int64 least = 0;
  int64 most = 0;

  bool is_exact() const { return least == most; }
  Offset operator-() const { return {-most, -least}; }
};

// Longer distances are not reasoned about, so that no sum of them overflows. In microseconds it is about 300 years.
constexpr int64 longest_offset = 10'000'000'000'000'000;
// More than any time zone's distance from UTC, any change of that distance, and the time that a cast to date drops.
constexpr Offset zone_slack{-2 * USECS_PER_DAY, 2 * USECS_PER_DAY};

std::optional<Offset> sum_of(std::optional<Offset> a, std::optional<Offset> b) {
  if (!a || !b || a->least + b->least < -longest_offset || a->most + b->most > longest_offset) return std::nullopt;
  return Offset{a->least + b->least, a->most + b->most};
}

bool has_time_type(ScalarRef value) {
  return ir::contains(Span<Oid>{DATEOID, TIMESTAMPOID, TIMESTAMPTZOID}, value->type->id);
}

std::optional<Offset> exactly(int64 count, int64 unit = 1) {
  if (count < -longest_offset / unit || count > longest_offset / unit) return std::nullopt;
  return Offset{count * unit, count * unit};
}

// How far adding the constant `amount` moves a value of that type. A month has 28 to 31 days, and so has the distance
// from one month's end to the next. A timestamptz moves by days on the local clock.
std::optional<Offset> length_of(ScalarRef amount, Oid type) {
  if (const auto integer = ir::integer_value(amount)) return exactly(*integer, type == DATEOID ? USECS_PER_DAY : 1);
  if (!amount->is(ScalarKind::constant) || amount->type->id != INTERVALOID) return std::nullopt;
  const Interval* span = DatumGetIntervalP(constant_value(amount));
  const auto short_months = exactly(span->month, 28 * USECS_PER_DAY);
  const auto long_months = exactly(span->month, 31 * USECS_PER_DAY);
  if (!long_months) return std::nullopt;
  const Offset months{std::min(short_months->least, long_months->least),
                      std::max(short_months->most, long_months->most)};
  const bool is_local = type == TIMESTAMPTZOID && (span->month != 0 || span->day != 0);
  return sum_of(sum_of(months, is_local ? zone_slack : Offset()),
                sum_of(exactly(span->day, USECS_PER_DAY), exactly(span->time)));
}

// Nothing unless `value` is the series' column under casts, and with constants added.
std::optional<Offset> offset_of(ScalarRef value, ColumnId column) {
  if (value->is(ScalarKind::column)) return value->column == column ? std::optional(Offset()) : std::nullopt;
  ir::check_interrupts();
  if (calls_one_of(value, {F_INT8_INT4, F_INT4_INT8, F_TIMESTAMP_DATE})) return offset_of(value->args[0], column);
  if (calls_one_of(value, {F_DATE_TIMESTAMP, F_DATE_TIMESTAMPTZ, F_TIMESTAMPTZ_DATE, F_TIMESTAMP_TIMESTAMPTZ,
                           F_TIMESTAMPTZ_TIMESTAMP}))
    return sum_of(offset_of(value->args[0], column), zone_slack);
  const bool adds = calls_one_of(value, {F_INT4PL, F_INT8PL, F_INT48PL, F_INT84PL, F_DATE_PLI, F_DATE_PL_INTERVAL,
                                         F_TIMESTAMP_PL_INTERVAL, F_TIMESTAMPTZ_PL_INTERVAL});
  if (!adds && !calls_one_of(value, {F_INT4MI, F_INT8MI, F_INT48MI, F_INT84MI, F_DATE_MII, F_DATE_MI_INTERVAL,
                                     F_TIMESTAMP_MI_INTERVAL, F_TIMESTAMPTZ_MI_INTERVAL}))
    return std::nullopt;
  const std::size_t amount = adds && ir::integer_value(value->args[0]) ? 0 : 1;
  const auto length = length_of(value->args[amount], value->type->id);
  if (!length) return std::nullopt;
  return sum_of(offset_of(value->args[1 - amount], column), adds ? *length : -*length);
}

std::optional<Offset> step_of(ScalarRef call) {
  return call->args.size() == 2 ? exactly(1) : length_of(call->args[2], call->type->id);
}

// Builds expressions over the ends of one series, and folds them if those are constants.
class SeriesBuilder {
 public:
  SeriesBuilder(ServerCatalog& catalog, ir::Builder& build, ScalarRef call)
      : catalog_(catalog), build_(build), make_{catalog, build}, type_(call->type->id), is_time_(has_time_type(call)) {}

  // `end + distance`, or the first or last value of the type where that would overflow.
  ScalarRef moved(ScalarRef end, int64 distance) const {
    if (distance == 0) return end;
    const bool is_up = distance > 0;
    if (!is_time_) {
      const ScalarRef last_safe = build_.bigint((is_up ? PG_INT64_MAX : PG_INT64_MIN) - distance);
      return folded(F_INT8PL, folded(is_up ? F_INT8SMALLER : F_INT8LARGER, as_bigint(end), last_safe),
                    build_.bigint(distance));
    }
    const int64 last_safe = (is_up ? END_TIMESTAMP - 1 : MIN_TIMESTAMP) - distance;
    const ScalarRef beyond = make_.constant(type_, TimestampGetDatum(is_up ? DT_NOEND : DT_NOBEGIN));
    if (end->is(ScalarKind::constant)) {
      const Timestamp time = DatumGetTimestamp(constant_value(end));
      if (TIMESTAMP_NOT_FINITE(time)) return end;
      return (is_up ? time > last_safe : time < last_safe) ? beyond
                                                           : make_.constant(type_, TimestampGetDatum(time + distance));
    }
    const ScalarRef is_safe = catalog_.compare(build_, is_up ? ir::Comparison::less : ir::Comparison::greater, end,
                                               make_.constant(type_, TimestampGetDatum(last_safe)));
    return build_.builtin(ir::Builtin::coalesce,
                          {build_.builtin(ir::Builtin::when, {is_safe, plus(end, distance)}), beyond});
  }

  // The last value that is a whole number of steps after `start`, and not after `point - lag`.
  ScalarRef rounded_down(ScalarRef point, int64 lag, ScalarRef start, int64 step) const {
    if (is_time_) {
      return make_.call(
          type_ == TIMESTAMPOID ? F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP : F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ,
          {make_.constant(INTERVALOID, interval_of(step)), plus(point, -lag), start});
    }
    const ScalarRef shifted = plus(as_bigint(point), -lag);
    const ScalarRef excess =
        make_.call(F_INT8MOD, {make_.call(F_INT8MI, {shifted, as_bigint(start)}), build_.bigint(step)});
    return make_.call(F_INT8MI, {shifted, excess});
  }

  // Makes a computed end an InitPlan, for an expression that reads it for every row.
  ScalarRef computed_once(ScalarRef end) const {
    if (end->cost == 0 || !end->columns.empty() || end->is(ScalarKind::subquery)) return end;
    const ir::Item value = build_.new_item(end, "end");
    return build_.subquery(ir::SubqueryKind::value, end->type,
                           build_.node(ir::Output{{value.column}}, {build_.project({value}, build_.one_row())}));
  }

 private:
  ScalarRef as_bigint(ScalarRef value) const { return catalog_.cast(build_, value, catalog_.type(INT8OID)); }

  ScalarRef plus(ScalarRef value, int64 distance) const {
    if (distance == 0) return value;
    if (!is_time_) return make_.call(F_INT8PL, {value, build_.bigint(distance)});
    return make_.call(type_ == TIMESTAMPOID ? F_TIMESTAMP_PL_INTERVAL : F_TIMESTAMPTZ_PL_INTERVAL,
                      {value, make_.constant(INTERVALOID, interval_of(distance))});
  }

  ScalarRef folded(Oid function, ScalarRef a, ScalarRef b) const {
    const ScalarRef result = make_.call(function, {a, b});
    return a->is_literal() && b->is_literal() ? catalog_.evaluate(build_, result) : result;
  }

  ServerCatalog& catalog_;
  ir::Builder& build_;
  CallBuilder make_;
  Oid type_;
  bool is_time_;
};

}  // namespace

// A step such as '1 month -30 days' counts as ascending for the server, but may go back.
bool ServerRangeAnalyzer::is_series(ScalarRef call) {
  if (calls_one_of(call, {F_GENERATE_SERIES_INT4_INT4, F_GENERATE_SERIES_INT8_INT8})) return true;
  if (calls_one_of(call, {F_GENERATE_SERIES_INT4_INT4_INT4, F_GENERATE_SERIES_INT8_INT8_INT8}))
    return ir::integer_value(call->args[2]).value_or(0) > 0;
  if (!calls_one_of(
          call, {F_GENERATE_SERIES_TIMESTAMP_TIMESTAMP_INTERVAL, F_GENERATE_SERIES_TIMESTAMPTZ_TIMESTAMPTZ_INTERVAL}) ||
      !call->args[2]->is(ScalarKind::constant))
    return false;
  const Interval* step = DatumGetIntervalP(constant_value(call->args[2]));
  const auto [least, most] = std::minmax<int64>({step->month, step->day, step->time});
  return least >= 0 && most > 0;
}

ScalarRef ServerRangeAnalyzer::extreme(ir::Builder& build, const ir::Series& series, const ir::Inequality& test,
                                       End end) {
  const auto offset = offset_of((end == End::lowest ? test.lesser : test.greater).value, series.column);
  if (!offset) return nullptr;
  const SeriesBuilder builder(catalog_, build, series.call);
  // A comparison of two kinds of time may go by the time zone, under which local times swap places as the clocks
  // change.
  const Oid type = series.call->type->id;
  const int64 slack =
      has_time_type(series.call) && (test.lesser.type != type || test.greater.type != type) ? zone_slack.most : 0;
  return end == End::lowest ? builder.moved(series.call->args[0], std::min<int64>(offset->least - slack, 0))
                            : builder.moved(series.call->args[1], std::max<int64>(offset->most + slack, 0));
}

std::optional<ir::Bucket> ServerRangeAnalyzer::bucket(ir::Builder& build, const ir::Series& series,
                                                      const ir::Inequality& from, const ir::Inequality& to) {
  const ScalarRef point = from.greater.value;
  const bool is_time = has_time_type(series.call);
  const auto is_comparable = [&](ScalarRef value) {
    return is_time ? value->type->id == series.call->type->id
                   : ir::contains(Span<Oid>{INT2OID, INT4OID, INT8OID}, value->type->id);
  };
  const auto first = offset_of(from.lesser.value, series.column);
  const auto last = offset_of(to.greater.value, series.column);
  const auto step = step_of(series.call);
  if (!first || !last || !step || !first->is_exact() || !last->is_exact() || !step->is_exact() || first->least != 0 ||
      !std::ranges::all_of(Span<ScalarRef>{point, from.lesser.value, to.greater.value}, is_comparable))
    return std::nullopt;

  // A value's range is from `s + lag` to `s + reach`, both included.
  const int64 lag = from.is_strict ? 1 : 0;
  const int64 reach = last->most - (to.is_strict ? 1 : 0);
  const int64 width = reach - lag + 1;
  if (width < 1 || width > step->most) return std::nullopt;
  // Rounding subtracts the start from the point. With a step up to this, the series would need over ten million rows,
  // and for times a span of 292,000 years, before that could overflow.
  if (step->most > 7 * USECS_PER_DAY) return std::nullopt;

  const SeriesBuilder builder(catalog_, build, series.call);
  const ScalarRef start = builder.computed_once(series.call->args[0]);
  const ScalarRef end = builder.computed_once(builder.moved(series.call->args[1], reach));
  const ScalarRef is_covered =
      build.all_of({catalog_.compare(build, from.is_strict ? ir::Comparison::greater : ir::Comparison::greater_or_equal,
                                     point, start),
                    catalog_.compare(build, ir::Comparison::less_or_equal, point, end)});
  return ir::Bucket{build.builtin(ir::Builtin::when, {is_covered, builder.rounded_down(point, lag, start, step->most)}),
                    width == step->most};
}

}  // namespace pg
