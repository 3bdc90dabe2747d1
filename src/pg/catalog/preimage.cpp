// ServerProver::preimage (prover.h): turns a comparison of `f(g(column))` into a range of the column, so that an index
// can be used. It takes the calls off one by one from the outside, and moves each end of the range through them. This
// file says which step of range_end.h undoes which function.
#include "pg/catalog/days_within.h"
#include "pg/catalog/range_end.h"

extern "C" {
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

// These limits keep a time that starts within a million days of the year 2000 from overflowing.
constexpr int most_calls = 8;
constexpr double most_added_days = 100000;
// Some steps mention their value twice, so an end could double in size with each.
constexpr double most_operators_per_end = 400;

struct TimeUnit {
  const char* name;
  Interval length;
};
constexpr TimeUnit time_units[] = {{"second", {USECS_PER_SEC, 0, 0}},
                                   {"minute", {USECS_PER_MINUTE, 0, 0}},
                                   {"hour", {USECS_PER_HOUR, 0, 0}},
                                   {"day", {0, 1, 0}},
                                   {"week", {0, 7, 0}},
                                   {"month", {0, 0, 1}},
                                   {"quarter", {0, 0, 3}},
                                   {"year", {0, 0, 12}}};

bool is_text(ScalarRef scalar, const char* word) {
  return scalar->is(ScalarKind::constant) && pg_strcasecmp(TextDatumGetCString(datum_of(scalar)), word) == 0;
}

bool is_fixed(ScalarRef scalar) { return scalar->columns.empty() && !scalar->is(ScalarKind::null_value); }

// A constant must be a valid name, or it would raise its error while planning, although no row may reach it.
bool is_usable_zone(ScalarRef zone) {
  return zone->is(ScalarKind::constant) ? pg_tzset(TextDatumGetCString(datum_of(zone))) != nullptr : is_fixed(zone);
}

bool is_short_constant(ScalarRef length) {
  return length->is(ScalarKind::constant) && days_within(length) < most_added_days;
}

// Moves an end through one call. Each member returns the argument that the end then bounds, or null if it cannot.
class Inverter {
 public:
  Inverter(const Calculator& calculator, RangeEnd& end) : calculator_(calculator), end_(end) {}

  ScalarRef undo(ScalarRef call) const {
    const ScalarRef argument = undo_on_numbers(call);
    return argument != nullptr ? argument : undo_on_times(call);
  }

 private:
  ScalarRef undo_on_numbers(ScalarRef call) const {
    const Span<ScalarRef> args = call->args;
    switch (function_of(call)) {
      // A cast to a narrower integer fails where it would change the value.
      case F_INT2_INT4:
      case F_INT2_INT8:
      case F_INT4_INT2:
      case F_INT4_INT8:
      case F_INT8_INT2:
      case F_INT8_INT4:
      case F_NUMERIC_INT2:
      case F_NUMERIC_INT4:
      case F_NUMERIC_INT8:
      case F_FLOAT8_INT2:
      case F_FLOAT8_INT4: return args[0];
      case F_FLOAT8_INT8: return end_.undo_conversion_to_float() ? args[0] : nullptr;
      case F_FLOAT8_NUMERIC: return end_.undo_rounding_error() ? args[0] : nullptr;
      case F_INT2PL:
      case F_INT4PL:
      case F_INT8PL:
      case F_INT24PL:
      case F_INT42PL:
      case F_INT48PL:
      case F_INT84PL:
      case F_NUMERIC_ADD: return undo_sum(args, /*subtracts=*/false);
      case F_INT2MI:
      case F_INT4MI:
      case F_INT8MI:
      case F_INT24MI:
      case F_INT42MI:
      case F_INT48MI:
      case F_INT84MI:
      case F_NUMERIC_SUB: return undo_sum(args, /*subtracts=*/true);
      case F_INT4MUL:
      case F_INT8MUL:
      case F_INT24MUL:
      case F_INT48MUL:
      case F_INT84MUL:
      case F_NUMERIC_MUL:
      case F_FLOAT8MUL: {
        const std::size_t varying = args[0]->is_literal() ? 1 : 0;
        const ScalarRef factor = number_from(args[1 - varying], "1e-9");
        return factor != nullptr && end_.undo_multiplication(factor) ? args[varying] : nullptr;
      }
      case F_NUMERIC_DIV:
      case F_FLOAT8DIV: {
        const ScalarRef divisor = number_from(args[1], "1e-9");
        return divisor != nullptr && end_.undo_division(divisor) ? args[0] : nullptr;
      }
      case F_INT2DIV:
      case F_INT4DIV:
      case F_INT8DIV:
      case F_INT24DIV:
      case F_INT48DIV:
      case F_INT84DIV: {
        const ScalarRef divisor = number_from(args[1], "1");
        if (divisor == nullptr) return nullptr;
        end_.undo_integer_division(divisor);
        return args[0];
      }
      case F_FLOOR_NUMERIC:
      case F_FLOOR_FLOAT8: end_.undo_floor_or_ceiling(/*is_floor=*/true); return args[0];
      case F_CEIL_NUMERIC:
      case F_CEIL_FLOAT8:
      case F_CEILING_NUMERIC:
      case F_CEILING_FLOAT8: end_.undo_floor_or_ceiling(/*is_floor=*/false); return args[0];
      case F_ROUND_NUMERIC:
      case F_ROUND_FLOAT8:
      case F_INT4_NUMERIC:
      case F_INT8_NUMERIC:
      case F_INT4_FLOAT8:
      case F_INT8_FLOAT8: end_.undo_round(); return args[0];
      case F_TRUNC_NUMERIC:
      case F_TRUNC_FLOAT8: end_.undo_trunc(); return args[0];
      case F_ROUND_NUMERIC_INT4:
      case F_TRUNC_NUMERIC_INT4: {
        const auto places = ir::integer_value(args[1]);
        if (!places || std::abs(*places) > 15) return nullptr;
        end_.widen(calculator_.number(psprintf("1e%d", -static_cast<int>(*places))));
        return args[0];
      }
      default: return nullptr;
    }
  }

  ScalarRef undo_on_times(ScalarRef call) const {
    const Span<ScalarRef> args = call->args;
    switch (function_of(call)) {
      case F_TIMESTAMP_DATE: return args[0];
      case F_TIMESTAMPTZ_DATE:
      case F_TIMESTAMPTZ_TIMESTAMP:
      case F_TIMESTAMP_TIMESTAMPTZ: end_.undo_zone_conversion(nullptr); return args[0];
      case F_TIMEZONE_TEXT_TIMESTAMP:
      case F_TIMEZONE_TEXT_TIMESTAMPTZ:
        if (!is_usable_zone(args[0])) return nullptr;
        end_.undo_zone_conversion(args[0]);
        return args[1];
      case F_DATE_TIMESTAMP:
      case F_DATE_TIMESTAMPTZ: end_.undo_date_trunc("day", {0, 1, 0}); return in_session_zone(args[0]);
      case F_DATE_TRUNC_TEXT_TIMESTAMP:
      case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
      case F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT:
        return undo_truncation(args[0], args[1], args.size() == 3 ? args[2] : nullptr);
      case F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP:
      case F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ: return undo_binning(args[0], args[1]);
      case F_EXTRACT_TEXT_DATE:
      case F_EXTRACT_TEXT_TIMESTAMP:
      case F_EXTRACT_TEXT_TIMESTAMPTZ:
      case F_DATE_PART_TEXT_TIMESTAMP:
      case F_DATE_PART_TEXT_TIMESTAMPTZ:
        if (is_text(args[0], "year")) return end_.undo_year() ? in_session_zone(args[1]) : nullptr;
        return is_text(args[0], "epoch") && end_.undo_epoch(args[1]->type->id) ? args[1] : nullptr;
      case F_TO_TIMESTAMP_FLOAT8: end_.undo_to_timestamp(); return args[0];
      case F_DATE_PLI:
      case F_DATE_PL_INTERVAL:
      case F_TIMESTAMP_PL_INTERVAL:
      case F_TIMESTAMPTZ_PL_INTERVAL: return undo_later_time(args[0], args[1], 1);
      case F_DATE_MII:
      case F_DATE_MI_INTERVAL:
      case F_TIMESTAMP_MI_INTERVAL:
      case F_TIMESTAMPTZ_MI_INTERVAL: return undo_later_time(args[0], args[1], -1);
      case F_DATE_MI:
      case F_TIMESTAMP_MI:
      case F_TIMESTAMPTZ_MI: {
        const std::size_t varying = is_fixed(args[0]) ? 1 : 0;
        const ScalarRef other = args[1 - varying];
        return is_fixed(other) && end_.undo_time_difference(other, varying == 1) ? args[varying] : nullptr;
      }
      default: return nullptr;
    }
  }

  // A constant of moderate size as a `numeric`, if it is at least `least`. A `float8` must survive the cast.
  ScalarRef number_from(ScalarRef scalar, const char* least) const {
    if (!scalar->is(ScalarKind::constant)) return nullptr;
    const ScalarRef number = calculator_.cast(scalar, NUMERICOID);
    const auto is = [&](ir::Comparison comparison, const char* limit) {
      return calculator_.compare(number, comparison, calculator_.number(limit))->is(ScalarKind::true_value);
    };
    if (!is(ir::Comparison::greater_or_equal, least) || !is(ir::Comparison::less, "1e15")) return nullptr;
    return scalar->type->id != FLOAT8OID || datum_of(calculator_.cast(number, FLOAT8OID)) == datum_of(scalar) ? number
                                                                                                              : nullptr;
  }

  ScalarRef undo_sum(Span<ScalarRef> args, bool subtracts) const {
    const std::size_t varying = !subtracts && args[0]->is_literal() ? 1 : 0;
    const ScalarRef amount = number_from(args[1 - varying], "-1e15");
    if (amount == nullptr) return nullptr;
    end_.undo_addition(amount, subtracts);
    return args[varying];
  }

  // For a function that takes a timestamptz as the local time of the session.
  ScalarRef in_session_zone(ScalarRef time) const {
    if (time->type->id == TIMESTAMPTZOID) end_.undo_zone_conversion(nullptr);
    return time;
  }

  // The server changes the calendar fields of a timestamptz by converting it to local time and back.
  void on_calendar(ScalarRef time, ScalarRef zone, FunctionRef<void()> step) const {
    const bool is_instant = time->type->id == TIMESTAMPTZOID;
    if (is_instant) end_.undo_zone_conversion(zone);
    step();
    if (is_instant) end_.undo_zone_conversion(zone);
  }

  ScalarRef undo_truncation(ScalarRef name, ScalarRef time, ScalarRef zone) const {
    const auto* unit = std::ranges::find_if(time_units, [&](const TimeUnit& u) { return is_text(name, u.name); });
    if (unit == std::end(time_units) || (zone != nullptr && !is_usable_zone(zone))) return nullptr;
    const bool is_instant = time->type->id == TIMESTAMPTZOID;
    if (is_instant && unit->length.time != 0) {  // Within a day, the result keeps the argument's offset from UTC.
      end_.undo_rounding_down(calculator_.interval(unit->length));
    } else if (is_instant && zone == nullptr && end_.is_rough()) {
      end_.undo_rounding_down(calculator_.interval(unit->length));
      end_.widen(calculator_.interval({25 * USECS_PER_HOUR, 0, 0}));
    } else {
      on_calendar(time, zone, [&] { end_.undo_date_trunc(unit->name, unit->length); });
    }
    return time;
  }

  ScalarRef undo_binning(ScalarRef stride, ScalarRef time) const {
    if (!is_short_constant(stride)) return nullptr;
    const Interval* length = DatumGetIntervalP(datum_of(stride));
    end_.undo_rounding_down(calculator_.interval({length->time + length->day * USECS_PER_DAY, 0, 0}));
    return time;
  }

  // For `time + sign * amount`, which adds the months, then the days, and then the rest.
  ScalarRef undo_later_time(ScalarRef time, ScalarRef amount, int sign) const {
    if (!is_short_constant(amount)) return nullptr;
    const Interval length = amount->type->id == INT4OID ? Interval{0, DatumGetInt32(datum_of(amount)), 0}
                                                        : *DatumGetIntervalP(datum_of(amount));
    const auto undo = [&](Interval part) { end_.undo_addition(calculator_.interval(part), sign < 0); };
    if (length.time != 0) undo({length.time, 0, 0});
    if (length.day != 0) on_calendar(time, nullptr, [&] { undo({0, length.day, 0}); });
    if (length.month != 0) on_calendar(time, nullptr, [&] { end_.undo_added_months(sign * length.month); });
    return time;
  }

  const Calculator& calculator_;
  RangeEnd& end_;
};

// Moves the end from the call down to its column, and returns it as a test of that column. Null if it cannot.
ScalarRef test_of_column(const Calculator& calculator, RangeEnd& end, ScalarRef call, ScalarRef value) {
  if (!end.start_at(value, call->type->id)) return nullptr;
  ScalarRef operand = call;
  for (int calls = 0; operand != nullptr && operand->is(ScalarKind::call); ++calls)
    operand = calls < most_calls ? Inverter(calculator, end).undo(operand) : nullptr;
  if (operand == nullptr) return nullptr;
  const bool is_domain = operand->is(ScalarKind::relabel);
  if (!(is_domain ? operand->args[0] : operand)->is(ScalarKind::column)) return nullptr;
  const ScalarRef test = end.test_of(operand);
  return test != nullptr && test->cost <= most_operators_per_end * cpu_operator_cost ? test : nullptr;
}

}  // namespace

std::optional<ir::Preimage> ServerProver::preimage(ir::Builder& build, ScalarRef call, ir::Comparison comparison,
                                                   ScalarRef value, ir::Preimage::Precision precision) {
  using enum ir::Comparison;
  if (function_of(call) == InvalidOid || value->is(ScalarKind::null_value)) return std::nullopt;
  const Calculator calculator(catalog_, build);
  Vec<ScalarRef> tests;
  bool is_exact = true;
  for (const ir::Comparison side :
       comparison == equal ? Vec<ir::Comparison>{greater_or_equal, less_or_equal} : Vec<ir::Comparison>{comparison}) {
    RangeEnd end(calculator, side, precision);
    if (tests.emplace_back(test_of_column(calculator, end, call, value)) == nullptr) return std::nullopt;
    is_exact &= end.is_exact();
  }
  const auto is_closed = [](ScalarRef test) {
    return test->function->comparison == greater_or_equal || test->function->comparison == less_or_equal;
  };
  if (tests.size() == 2 && tests[0]->args == tests[1]->args && std::ranges::all_of(tests, is_closed))
    tests = {catalog_.compare(build, equal, tests[0]->args[0], tests[0]->args[1])};
  return ir::Preimage{build.all_of(tests), is_exact};
}

}  // namespace pg
