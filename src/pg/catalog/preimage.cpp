// ServerProver::preimage (prover.h): turns `f(column) = result` into a range of the column, so that an index can be
// used. It knows the functions that most often wrap an indexed column: casts to date, date_trunc, extracting the year,
// and adding to an integer.
#include "pg/catalog/catalog.h"

extern "C" {
#include "access/transam.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

using Found = std::optional<ir::Preimage>;

Oid function_of(ScalarRef scalar) {
  const Node* shell = scalar->is(ScalarKind::call) ? shell_of(scalar->function) : nullptr;
  if (shell != nullptr && IsA(shell, FuncExpr)) return as<FuncExpr>(shell)->funcid;
  return shell != nullptr && IsA(shell, OpExpr) ? as<OpExpr>(shell)->opfuncid : InvalidOid;
}

bool is_one_of(Oid function, Span<Oid> functions) { return ir::contains(functions, function); }

Datum datum_of(ScalarRef constant) { return as<Const>(shell_of(constant->function))->constvalue; }

// Returns the value of a numeric constant if it is a whole number, and small enough that adding two cannot overflow.
std::optional<std::int64_t> whole_number(ScalarRef scalar) {
  constexpr double largest = 1e15;
  if (!scalar->is(ScalarKind::constant)) return std::nullopt;
  double value = NAN;
  if (const auto integer = ir::integer_value(scalar)) value = static_cast<double>(*integer);
  if (scalar->type->id == FLOAT8OID) value = DatumGetFloat8(datum_of(scalar));
  if (scalar->type->id == NUMERICOID) {
    const Datum rounded = DirectFunctionCall1(numeric_floor, datum_of(scalar));
    if (DatumGetBool(DirectFunctionCall2(numeric_eq, rounded, datum_of(scalar))))
      value = DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, rounded));
  }
  if (std::abs(value) < largest && value == std::floor(value)) return static_cast<std::int64_t>(value);
  return std::nullopt;
}

const char* unit_of(ScalarRef call) {
  return call->args[0]->is(ScalarKind::constant) ? TextDatumGetCString(datum_of(call->args[0])) : "";
}

// Returns an upper bound, in days, on the distance of a date or time from the year 2000, or on the length of an
// interval. The bound is infinite unless the value is built from constants and the current time by addition, casts and
// truncation: a parameter or `to_date` might yield the last representable day.
double days_within(ScalarRef value) {
  constexpr double days_of_the_clock = 100000;
  if (value->is(ScalarKind::constant)) {
    switch (value->type->id) {
      case INT4OID:
      case DATEOID: return std::abs(static_cast<double>(DatumGetInt32(datum_of(value))));
      case TIMESTAMPOID:
      case TIMESTAMPTZOID: return std::abs(static_cast<double>(DatumGetTimestamp(datum_of(value)))) / USECS_PER_DAY;
      case INTERVALOID: {
        const Interval* span = DatumGetIntervalP(datum_of(value));
        return std::abs(31.0 * span->month) + std::abs(1.0 * span->day) +
               std::abs(static_cast<double>(span->time)) / USECS_PER_DAY;
      }
      default: return HUGE_VAL;
    }
  }
  if (!value->is(ScalarKind::call)) return HUGE_VAL;
  ir::check_interrupts();
  const Oid function = function_of(value);
  if (IsA(shell_of(value->function), SQLValueFunction) ||
      is_one_of(function, {F_NOW, F_TRANSACTION_TIMESTAMP, F_STATEMENT_TIMESTAMP}))
    return days_of_the_clock;
  if (is_one_of(function, {F_DATE_PLI, F_DATE_MII, F_DATE_PL_INTERVAL, F_DATE_MI_INTERVAL, F_TIMESTAMP_PL_INTERVAL,
                           F_TIMESTAMP_MI_INTERVAL, F_TIMESTAMPTZ_PL_INTERVAL, F_TIMESTAMPTZ_MI_INTERVAL}))
    return days_within(value->args[0]) + days_within(value->args[1]);
  // Truncation moves a time by at most a millennium, and a change of time zone by less than a week.
  if (is_one_of(function, {F_DATE_TRUNC_TEXT_TIMESTAMP, F_DATE_TRUNC_TEXT_TIMESTAMPTZ}))
    return days_within(value->args[1]) + 366000;
  if (is_one_of(function,
                {F_DATE_TIMESTAMP, F_DATE_TIMESTAMPTZ, F_TIMESTAMP_DATE, F_TIMESTAMPTZ_DATE, F_TIMESTAMP_TIMESTAMPTZ,
                 F_TIMESTAMPTZ_TIMESTAMP, F_TIMEZONE_TEXT_TIMESTAMP, F_TIMEZONE_TEXT_TIMESTAMPTZ}))
    return days_within(value->args.back()) + 7;
  return HUGE_VAL;
}

// Finds the column values for which a call gives `result`.
class Inverter {
 public:
  Inverter(ServerCatalog& catalog, ir::Builder& build, ScalarRef result)
      : catalog_(catalog), build_(build), result_(result) {}

  Found invert(ScalarRef call) const {
    const Oid function = function_of(call);
    if (is_one_of(function, {F_DATE_TIMESTAMP, F_DATE_TIMESTAMPTZ})) return of_date(call->args[0]);
    if (is_one_of(function, {F_DATE_TRUNC_TEXT_TIMESTAMP, F_DATE_TRUNC_TEXT_TIMESTAMPTZ})) return of_truncation(call);
    if (is_one_of(function, {F_EXTRACT_TEXT_DATE, F_EXTRACT_TEXT_TIMESTAMP, F_EXTRACT_TEXT_TIMESTAMPTZ,
                             F_DATE_PART_TEXT_TIMESTAMP, F_DATE_PART_TEXT_TIMESTAMPTZ})) {
      return of_year(call);
    }
    const auto result = whole_number(result_);
    return result ? of_integer(call, *result) : std::nullopt;
  }

 private:
  Found of_integer(ScalarRef scalar, std::int64_t result) const {
    if (scalar->is(ScalarKind::column) && is_one_of(scalar->type->id, {INT2OID, INT4OID, INT8OID}))
      return ir::Preimage{scalar->column, build_.bigint(result), nullptr, true};
    ir::check_interrupts();
    const Oid function = function_of(scalar);
    if (is_one_of(function, {F_NUMERIC_INT2, F_NUMERIC_INT4, F_NUMERIC_INT8, F_INT8_INT2, F_INT8_INT4, F_INT4_INT2}))
      return of_integer(scalar->args[0], result);
    const bool adds = is_one_of(function, {F_INT4PL, F_INT8PL, F_INT84PL, F_INT48PL, F_INT24PL});
    if (!adds && !is_one_of(function, {F_INT4MI, F_INT8MI, F_INT84MI, F_INT48MI, F_INT24MI})) return std::nullopt;
    const bool is_first = adds && scalar->args[0]->is_literal();
    const auto amount = whole_number(scalar->args[is_first ? 0 : 1]);
    if (!amount || std::abs(result) > PG_INT64_MAX / 2) return std::nullopt;
    return of_integer(scalar->args[is_first ? 1 : 0], adds ? result - *amount : result + *amount);
  }

  Found of_date(ScalarRef moment) const {
    if (result_->type->id != DATEOID || !is_far_from_overflow()) return std::nullopt;
    return between(moment, catalog_.cast(build_, result_, catalog_.type(TIMESTAMPOID)), "1 day", result_->is_literal());
  }

  Found of_truncation(ScalarRef call) const {
    constexpr std::pair<const char*, const char*> steps[] = {
        {"second", "1 second"}, {"minute", "1 minute"},  {"hour", "1 hour"},   {"day", "1 day"},
        {"week", "7 days"},     {"quarter", "3 months"}, {"month", "1 month"}, {"year", "1 year"}};
    const char* unit = unit_of(call);
    const auto* step = std::ranges::find_if(steps, [&](const auto& s) { return pg_strcasecmp(s.first, unit) == 0; });
    if (step == std::end(steps) || !is_far_from_overflow()) return std::nullopt;
    const ScalarRef start =
        result_->type->id == DATEOID ? catalog_.cast(build_, result_, catalog_.type(TIMESTAMPOID)) : result_;
    const bool is_aligned =
        start->is(ScalarKind::constant) && start->type->id == TIMESTAMPOID && call->type->id == TIMESTAMPOID &&
        DatumGetTimestamp(DirectFunctionCall2(timestamp_trunc, datum_of(call->args[0]), datum_of(start))) ==
            DatumGetTimestamp(datum_of(start));
    return between(call->args[1], start, step->second, is_aligned);
  }

  Found of_year(ScalarRef call) const {
    const auto year = whole_number(result_);
    if (pg_strcasecmp(unit_of(call), "year") != 0 || !year || *year < 1 || *year > 9999) return std::nullopt;
    const Timestamp start = (date2j(static_cast<int>(*year), 1, 1) - POSTGRES_EPOCH_JDATE) * USECS_PER_DAY;
    return between(call->args[1], constant(TIMESTAMPOID, TimestampGetDatum(start)), "1 year", true);
  }

  // Whether the result is far enough from the limits of its type that adding days to it, to form a bound, cannot
  // overflow.
  bool is_far_from_overflow() const {
    constexpr double most_days = 1000000;  // Counted from the year 2000. A timestamp reaches back over twice as far.
    return is_one_of(result_->type->id, {DATEOID, TIMESTAMPOID, TIMESTAMPTZOID}) && days_within(result_) < most_days;
  }

  // Returns the range of the column `moment` that begins at `start` and lasts for the interval `length`. Where a time
  // zone is involved, the range is widened by 25 hours at each end to allow for any change of offset, and is not exact.
  Found between(ScalarRef moment, ScalarRef start, const char* length, bool is_aligned) const {
    const bool has_zone = moment->type->id == TIMESTAMPTZOID || start->type->id == TIMESTAMPTZOID;
    if (is_one_of(function_of(moment), {F_TIMESTAMP_DATE, F_TIMESTAMPTZ_DATE})) moment = moment->args[0];
    if (!moment->is(ScalarKind::column)) return std::nullopt;
    const ScalarRef end = plus(start, length);
    if (has_zone) return ir::Preimage{moment->column, plus(start, "-25 hours"), plus(end, "25 hours"), false};
    return ir::Preimage{moment->column, start, end, is_aligned};
  }

  ScalarRef plus(ScalarRef moment, const char* length) const {
    const ScalarRef interval =
        constant(INTERVALOID, OidInputFunctionCall(F_INTERVAL_IN, pstrdup(length), InvalidOid, -1));
    const Oid function = moment->type->id == TIMESTAMPOID ? F_TIMESTAMP_PL_INTERVAL : F_TIMESTAMPTZ_PL_INTERVAL;
    const ScalarRef sum = catalog_.to_scalar(
        build_, as_node(makeFuncExpr(function, moment->type->id,
                                     list_make2(catalog_.stand_in(moment), catalog_.stand_in(interval)), InvalidOid,
                                     InvalidOid, COERCE_EXPLICIT_CALL)));
    return sum->has(Features::is_mutable) || !moment->is_literal() ? sum : catalog_.evaluate(build_, sum);
  }

  ScalarRef constant(Oid type, Datum value) const {
    return catalog_.to_scalar(
        build_, as_node(makeConst(type, -1, InvalidOid, get_typlen(type), value, false, get_typbyval(type))));
  }

  ServerCatalog& catalog_;
  ir::Builder& build_;
  ScalarRef result_;
};

}  // namespace

Found ServerProver::preimage(ir::Builder& build, ScalarRef call, ScalarRef result) {
  return Inverter(catalog_, build, result).invert(call);
}

}  // namespace pg
