#include "pg/catalog/days_within.h"

#include "pg/catalog/calculator.h"

extern "C" {
#include "utils/fmgroids.h"
#include "utils/timestamp.h"
}

namespace pg {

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
  const auto is_one_of = [&](Span<Oid> functions) { return ir::contains(functions, function_of(value)); };
  if (IsA(shell_of(value->function), SQLValueFunction) ||
      is_one_of({F_NOW, F_TRANSACTION_TIMESTAMP, F_STATEMENT_TIMESTAMP}))
    return days_of_the_clock;
  if (is_one_of({F_DATE_PLI, F_DATE_MII, F_DATE_PL_INTERVAL, F_DATE_MI_INTERVAL, F_TIMESTAMP_PL_INTERVAL,
                 F_TIMESTAMP_MI_INTERVAL, F_TIMESTAMPTZ_PL_INTERVAL, F_TIMESTAMPTZ_MI_INTERVAL}))
    return days_within(value->args[0]) + days_within(value->args[1]);
  // Truncation moves a time by at most a millennium, and a change of time zone by less than a week.
  if (is_one_of({F_DATE_TRUNC_TEXT_TIMESTAMP, F_DATE_TRUNC_TEXT_TIMESTAMPTZ}))
    return days_within(value->args[1]) + 366000;
  if (is_one_of({F_DATE_TIMESTAMP, F_DATE_TIMESTAMPTZ, F_TIMESTAMP_DATE, F_TIMESTAMPTZ_DATE, F_TIMESTAMP_TIMESTAMPTZ,
                 F_TIMESTAMPTZ_TIMESTAMP, F_TIMEZONE_TEXT_TIMESTAMP, F_TIMEZONE_TEXT_TIMESTAMPTZ}))
    return days_within(value->args.back()) + 7;
  return HUGE_VAL;
}

}  // namespace pg
