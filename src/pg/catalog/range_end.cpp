#include "pg/catalog/range_end.h"

#include "pg/catalog/days_within.h"

extern "C" {
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

using ir::Comparison;

constexpr const char* largest_bigint = "9e18";       // Rounded down, to leave room for a step.
constexpr const char* largest_exact_float = "1e15";  // Smaller whole numbers convert to and from `numeric` unchanged.
constexpr int most_days = 1000000;  // Counted from the year 2000. A timestamp reaches back over twice as far.
constexpr Interval one_day{.time = 0, .day = 1, .month = 0};
constexpr Interval one_microsecond{.time = 1, .day = 0, .month = 0};

bool is_integer_type(Oid type) { return type == INT2OID || type == INT4OID || type == INT8OID; }
bool is_time_type(Oid type) { return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID; }

// The first or the last value of a type, as text. NaN comes after infinity.
const char* extreme_of(Oid type, bool is_first) {
  if (type == INT8OID) return is_first ? "-9223372036854775808" : "9223372036854775807";
  if (is_first) return "-infinity";
  return is_time_type(type) ? "infinity" : "NaN";
}

}  // namespace

RangeEnd::RangeEnd(const Calculator& calculator, Comparison comparison, ir::Preimage::Precision precision)
    : calculator_(calculator),
      is_lower_(comparison > Comparison::equal),
      is_strict_(comparison == Comparison::less || comparison == Comparison::greater),
      is_rough_(precision == ir::Preimage::Precision::rough) {}

bool RangeEnd::start_at(ScalarRef value, Oid operand) {
  const Oid type = value->type->id;
  value_ = value;
  if (is_time_type(type) && is_time_type(operand)) {
    if (!require_usual_time(value)) return false;
    // A comparison with a timestamptz converts its other operand.
    value_ =
        calculator_.cast(value, type == TIMESTAMPTZOID || operand == TIMESTAMPTZOID ? TIMESTAMPTZOID : TIMESTAMPOID);
    if (type == TIMESTAMPTZOID && operand != TIMESTAMPTZOID) undo_zone_conversion(nullptr);
    return true;
  }
  if (type == INTERVALOID) {
    if (!value->is_literal() || days_within(value) > most_days / 10.0) return false;
    // Intervals compare as if each month had 30 days, and each day 24 hours.
    const Interval* length = DatumGetIntervalP(datum_of(value));
    const TimeOffset time = length->time + (length->month * DAYS_PER_MONTH + length->day) * USECS_PER_DAY;
    value_ = calculator_.interval({.time = time, .day = 0, .month = 0});
    return true;
  }
  if (type == FLOAT8OID) {
    if (!require_magnitude(largest_exact_float)) return false;
    value_ = calculator_.call(is_lower_ ? F_FLOOR_FLOAT8 : F_CEIL_FLOAT8, {value});
    is_exact_ &= value->is_literal() && datum_of(value_) == datum_of(value);
  } else if (type == NUMERICOID ? !require_magnitude(largest_bigint) : !is_integer_type(type)) {
    return false;
  }
  value_ = calculator_.cast(value_, NUMERICOID);
  return true;
}

ScalarRef RangeEnd::test_of(ScalarRef column) {
  Oid type = column->type->id;
  ScalarRef step = nullptr;  // From one value of the column to the next.
  if (is_integer_type(type)) {
    if (!require_magnitude(largest_bigint)) return nullptr;
    round_for_integers();
    type = INT8OID;
    step = calculator_.number("1");
  } else if (type == FLOAT8OID) {
    if (!undo_rounding_error()) return nullptr;
  } else if (type == DATEOID) {
    if (!is_midnight()) undo_date_trunc("day", one_day);
    step = calculator_.interval(one_day);
  } else if (type != value_->type->id || type == INTERVALOID) {
    return nullptr;
  } else if (type != NUMERICOID) {
    step = calculator_.interval(one_microsecond);
  }

  ir::Builder& build = calculator_.build();
  // An end that may be left open must include the type's first or last value.
  if (!too_large_.empty() && std::exchange(is_strict_, false) && step != nullptr)
    value_ = calculator_.add(value_, step, /*subtracts=*/!is_lower_);
  ScalarRef end = value_as(type);
  if (!too_large_.empty())
    end = calculator_.choose(build.any_of(too_large_), calculator_.parsed(type, extreme_of(type, is_lower_)), end);
  is_exact_ &= end->is_literal();
  const Comparison upper = is_strict_ ? Comparison::less : Comparison::less_or_equal;
  return build.catalog().compare(build, is_lower_ ? ir::commuted(upper) : upper, column, end);
}

// A `numeric` too close to zero has no `float8`, so it is rounded first, by less than the end has been widened.
ScalarRef RangeEnd::value_as(Oid type) const {
  if (type != FLOAT8OID) return calculator_.cast(value_, type);
  const ScalarRef places = calculator_.constant(INT4OID, Int32GetDatum(6));
  return calculator_.cast(calculator_.call(F_ROUND_NUMERIC_INT4, {value_, places}), type);
}

// Keeps the later steps from a value outside these limits.
bool RangeEnd::require_between(ScalarRef value, ScalarRef least, ScalarRef most) {
  const ScalarRef is_outside = calculator_.build().any_of(
      {calculator_.compare(value, Comparison::less, least), calculator_.compare(value, Comparison::greater, most)});
  if (is_outside->is_literal()) return is_outside->is(ScalarKind::false_value);
  too_large_.push_back(is_outside);
  return !is_rough_;
}

bool RangeEnd::require_magnitude(const char* most) {
  const Oid type = value_->type->id;
  return require_between(value_, calculator_.parsed(type, psprintf("-%s", most)), calculator_.parsed(type, most));
}

bool RangeEnd::require_usual_time(ScalarRef time) {
  if (days_within(time) < most_days) return true;
  const Oid type = time->type->id;
  const auto day = [&](int days) {
    return calculator_.constant(type,
                                type == DATEOID ? DateADTGetDatum(days) : TimestampGetDatum(days * USECS_PER_DAY));
  };
  return require_between(time, day(-most_days), day(most_days));
}

void RangeEnd::undo_addition(ScalarRef amount, bool subtracts) { value_ = calculator_.add(value_, amount, !subtracts); }

void RangeEnd::move_outward(ScalarRef distance) { value_ = calculator_.add(value_, distance, /*subtracts=*/is_lower_); }

void RangeEnd::widen(ScalarRef distance) {
  move_outward(distance);
  is_exact_ = is_strict_ = false;
}

// Makes the value whole, for an x that is.
void RangeEnd::round_for_integers() {
  if (!ir::contains(Span<Oid>{F_NUMERIC_INT2, F_NUMERIC_INT4, F_NUMERIC_INT8}, function_of(value_)))
    value_ = calculator_.call(is_lower_ == is_strict_ ? F_FLOOR_NUMERIC : F_CEIL_NUMERIC, {value_});
}

// Makes the value the first or last whole number in the range.
void RangeEnd::close_for_integers() {
  round_for_integers();
  if (std::exchange(is_strict_, false)) value_ = calculator_.add(value_, calculator_.number("1"), !is_lower_);
}

bool RangeEnd::undo_conversion_to_float() { return require_magnitude(largest_exact_float); }

// A `float8` and a quotient of numerics both have 15 correct digits.
bool RangeEnd::undo_rounding_error() {
  if (!require_magnitude("1e12")) return false;
  widen(calculator_.number("0.001"));
  return true;
}

bool RangeEnd::undo_multiplication(ScalarRef factor) {
  value_ = calculator_.call(F_NUMERIC_DIV, {value_, factor});
  return undo_rounding_error();
}

bool RangeEnd::undo_division(ScalarRef divisor) {
  if (!undo_rounding_error()) return false;
  value_ = calculator_.call(F_NUMERIC_MUL, {value_, divisor});
  return true;
}

// Cutting off a fraction rounds a positive number down and a negative one up. So a range of the arguments reaches
// further only at the ends that lead away from zero.
void RangeEnd::widen_where_cut_towards_zero(ScalarRef distance) {
  const ScalarRef zero = calculator_.number("0");
  const Comparison leads_away = is_lower_ ? Comparison::less_or_equal : Comparison::greater_or_equal;
  move_outward(calculator_.choose(calculator_.compare(value_, leads_away, zero), distance, zero));
}

void RangeEnd::undo_integer_division(ScalarRef divisor) {
  close_for_integers();
  value_ = calculator_.call(F_NUMERIC_MUL, {value_, divisor});
  widen_where_cut_towards_zero(calculator_.add(divisor, calculator_.number("1"), /*subtracts=*/true));
}

void RangeEnd::undo_trunc() {
  close_for_integers();
  widen_where_cut_towards_zero(calculator_.number("1"));
  is_exact_ = false;
}

void RangeEnd::undo_floor_or_ceiling(bool is_floor) {
  close_for_integers();
  is_strict_ = is_floor != is_lower_;
  if (is_strict_) move_outward(calculator_.number("1"));
}

void RangeEnd::undo_round() {
  close_for_integers();
  widen(calculator_.number("0.5"));
}

// Whether the value is known to be a date, plus or minus whole days.
bool RangeEnd::is_midnight() const {
  ScalarRef value = value_;
  while (ir::contains(Span<Oid>{F_TIMESTAMP_PL_INTERVAL, F_TIMESTAMP_MI_INTERVAL}, function_of(value)) &&
         value->args[1]->is(ScalarKind::constant) && DatumGetIntervalP(datum_of(value->args[1]))->time == 0)
    value = value->args[0];
  return function_of(value) == F_TIMESTAMP_DATE;
}

// `>` and `<=` divide the times at the first start of a unit after the value, `>=` and `<` at the first from it on.
void RangeEnd::undo_date_trunc(const char* unit, Interval length) {
  const bool is_after = is_lower_ == is_strict_;
  is_strict_ = !is_lower_;
  if (strcmp(unit, "day") == 0 && is_midnight()) {
    if (!is_after) return;
  } else {
    if (!is_after) value_ = calculator_.add(value_, calculator_.interval(one_microsecond), /*subtracts=*/true);
    value_ = calculator_.call(F_DATE_TRUNC_TEXT_TIMESTAMP, {calculator_.parsed(TEXTOID, unit), value_});
  }
  value_ = calculator_.add(value_, calculator_.interval(length));
}

void RangeEnd::undo_rounding_down(ScalarRef length) {
  if (!is_lower_) widen(length);
  is_exact_ = false;
}

// The last four days of January all become 28 February, each with its own time of day.
void RangeEnd::undo_added_months(int months) {
  undo_addition(calculator_.interval({.time = 0, .day = 0, .month = months}), /*subtracts=*/false);
  undo_rounding_down(calculator_.interval({.time = 0, .day = 4, .month = 0}));
  is_strict_ = false;
}

// A conversion between local times and instants is not monotone where the clocks change. They have never changed by
// more than a day, and the server too assumes that changes are two days apart. So the offsets from UTC of 25 hours
// before and after the value are the only ones that matter, and the end is the outer of the two that they give.
void RangeEnd::undo_zone_conversion(ScalarRef zone) {
  const bool is_local = value_->type->id == TIMESTAMPOID;
  const ScalarRef margin = calculator_.interval({.time = 25 * USECS_PER_HOUR, .day = 0, .month = 0});
  const auto converted = [&](ScalarRef time) {
    if (zone == nullptr) return calculator_.cast(time, is_local ? TIMESTAMPTZOID : TIMESTAMPOID);
    return calculator_.call(is_local ? F_TIMEZONE_TEXT_TIMESTAMP : F_TIMEZONE_TEXT_TIMESTAMPTZ, {zone, time});
  };
  const auto by_offset = [&](bool of_before) {
    return calculator_.add(converted(calculator_.add(value_, margin, of_before)), margin, !of_before);
  };
  const ScalarRef before = by_offset(true);
  if (is_rough_ && !before->is_literal()) {
    widen(margin);
    value_ = converted(value_);
    return;
  }
  const ScalarRef after = by_offset(false);
  const Oid smaller = is_local ? F_TIMESTAMPTZ_SMALLER : F_TIMESTAMP_SMALLER;
  const Oid larger = is_local ? F_TIMESTAMPTZ_LARGER : F_TIMESTAMP_LARGER;
  value_ = calculator_.call(is_lower_ ? smaller : larger, {before, after});
  is_exact_ &= before == after;
}

void RangeEnd::undo_to_timestamp() {
  const ScalarRef utc = calculator_.call(F_TIMEZONE_INTERVAL_TIMESTAMPTZ, {calculator_.interval({}), value_});
  value_ = calculator_.call(F_EXTRACT_TEXT_TIMESTAMP, {calculator_.parsed(TEXTOID, "epoch"), utc});
  widen(calculator_.number("0.001"));  // The seconds are a `float8`, and are rounded to microseconds.
}

bool RangeEnd::undo_epoch(Oid time) {
  if (!require_magnitude("6e10")) return false;  // From the year 68 to 3871.
  widen(calculator_.number("0.001"));
  value_ = calculator_.call(F_TO_TIMESTAMP_FLOAT8, {value_as(FLOAT8OID)});
  if (time != TIMESTAMPTZOID)
    value_ = calculator_.call(F_TIMEZONE_INTERVAL_TIMESTAMPTZ, {calculator_.interval({}), value_});
  return true;
}

bool RangeEnd::undo_year() {
  undo_floor_or_ceiling(/*is_floor=*/true);
  if (!require_between(value_, calculator_.number("1"), calculator_.number("10000"))) return false;
  const ScalarRef first = calculator_.constant(INT4OID, Int32GetDatum(1));
  value_ =
      calculator_.cast(calculator_.call(F_MAKE_DATE, {calculator_.cast(value_, INT4OID), first, first}), TIMESTAMPOID);
  return true;
}

bool RangeEnd::undo_time_difference(ScalarRef other, bool is_reversed) {
  if (!require_usual_time(other)) return false;
  if (other->type->id == DATEOID) {
    if (!require_magnitude("1e5")) return false;
    round_for_integers();
    const ScalarRef days = calculator_.cast(value_, INT4OID);
    value_ = calculator_.cast(calculator_.call(is_reversed ? F_DATE_MII : F_DATE_PLI, {other, days}), TIMESTAMPOID);
  } else {
    value_ = calculator_.add(other, value_, is_reversed);
  }
  is_lower_ = is_lower_ != is_reversed;
  return true;
}

}  // namespace pg
