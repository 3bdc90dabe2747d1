// TableAccess::possible_values (table_access.h): how many values a function that rounds or wraps around can have, such
// as `date_trunc('month', t)` or `n % 10`. The server takes any function to have as many as its column.
#include "pg/access/row_test.h"
#include "pg/access/table_access.h"
#include "pg/catalog/calculator.h"

extern "C" {
#include "optimizer/pathnode.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

// The distance from an expression's least value to its greatest, and between neighbours. Times are in microseconds.
struct Spread {
  double width = INFINITY;
  double step = 0;
};

struct Field {
  const char* name;
  double microseconds;
  double cycle;  // The number of values that `extract` has for it. Zero if they have fractions.
};
constexpr double day_length = USECS_PER_DAY;
constexpr double year_length = DAYS_PER_YEAR * day_length;
constexpr Field fields[] = {
    {"second", USECS_PER_SEC, 0},    {"minute", USECS_PER_MINUTE, 60}, {"hour", USECS_PER_HOUR, 24},
    {"day", day_length, 31},         {"dow", day_length, 7},           {"isodow", day_length, 7},
    {"doy", day_length, 366},        {"week", 7 * day_length, 53},     {"month", year_length / 12, 12},
    {"quarter", year_length / 4, 4}, {"year", year_length, INFINITY}};

const char* field_name(ScalarRef name) {
  return name->is(ScalarKind::constant) ? TextDatumGetCString(datum_of(name)) : "";
}

const Field* find_field(ScalarRef name) {
  const char* wanted = field_name(name);
  const auto* found = std::ranges::find_if(fields, [&](const Field& f) { return pg_strcasecmp(f.name, wanted) == 0; });
  return found == std::end(fields) ? nullptr : found;
}

// NaN for anything but a constant number.
double magnitude_of(ScalarRef scalar) {
  return scalar->is(ScalarKind::constant) ? std::abs(Positions(*scalar->type)(datum_of(scalar))) : NAN;
}

Spread scaled(Spread spread, double factor) { return {spread.width * factor, spread.step * factor}; }
Spread rounded(Spread spread, double step) { return {spread.width, std::max(spread.step, step)}; }

Spread spread_of(ScalarRef scalar, FunctionRef<Spread(ScalarRef)> of_column) {
  if (scalar->is(ScalarKind::column)) return of_column(scalar);
  ir::check_interrupts();
  const Span<ScalarRef> args = scalar->args;
  const auto of = [&](std::size_t arg) { return spread_of(args[arg], of_column); };
  const auto is_one_of = [function = function_of(scalar)](Span<Oid> all) { return ir::contains(all, function); };

  if (is_one_of({F_INT8_INT4, F_INT4_INT2, F_NUMERIC_INT4, F_NUMERIC_INT8, F_FLOAT8_INT4, F_FLOAT8_INT8,
                 F_FLOAT8_NUMERIC, F_TIMESTAMP_DATE, F_TIMESTAMPTZ_DATE, F_TIMESTAMP_TIMESTAMPTZ,
                 F_TIMESTAMPTZ_TIMESTAMP}))
    return of(0);
  if (is_one_of({F_TIMEZONE_TEXT_TIMESTAMP, F_TIMEZONE_TEXT_TIMESTAMPTZ})) return of(1);
  if (is_one_of({F_INT4PL, F_INT4MI, F_INT8PL, F_INT8MI, F_INT84PL, F_INT84MI, F_NUMERIC_ADD, F_NUMERIC_SUB, F_DATE_PLI,
                 F_DATE_MII, F_TIMESTAMP_PL_INTERVAL, F_TIMESTAMP_MI_INTERVAL, F_TIMESTAMPTZ_PL_INTERVAL,
                 F_TIMESTAMPTZ_MI_INTERVAL}))
    return args[1]->columns.empty() ? of(0) : Spread();
  if (is_one_of({F_INT4MUL, F_INT8MUL, F_INT84MUL, F_NUMERIC_MUL, F_FLOAT8MUL}))
    return scaled(of(0), magnitude_of(args[1]));
  if (is_one_of({F_NUMERIC_DIV, F_FLOAT8DIV})) return scaled(of(0), 1 / magnitude_of(args[1]));
  if (is_one_of({F_INT2DIV, F_INT24DIV, F_INT4DIV, F_INT8DIV, F_INT84DIV}))
    return rounded(scaled(of(0), 1 / magnitude_of(args[1])), 1);
  if (is_one_of({F_INT2MOD, F_INT4MOD, F_INT8MOD, F_MOD_INT4_INT4, F_MOD_INT8_INT8}))
    return {magnitude_of(args[1]) - 1, 1};
  if (is_one_of({F_FLOOR_NUMERIC, F_FLOOR_FLOAT8, F_CEIL_NUMERIC, F_CEIL_FLOAT8, F_ROUND_NUMERIC, F_ROUND_FLOAT8,
                 F_TRUNC_NUMERIC, F_TRUNC_FLOAT8, F_INT4_NUMERIC, F_INT8_NUMERIC, F_INT4_FLOAT8, F_INT8_FLOAT8,
                 F_INT4_INT8}))
    return rounded(of(0), 1);
  if (is_one_of({F_TO_TIMESTAMP_FLOAT8})) return scaled(of(0), USECS_PER_SEC);
  if (is_one_of({F_DATE_TIMESTAMP, F_DATE_TIMESTAMPTZ})) return rounded(of(0), day_length);
  if (is_one_of({F_DATE_TRUNC_TEXT_TIMESTAMP, F_DATE_TRUNC_TEXT_TIMESTAMPTZ, F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT})) {
    const Field* field = find_field(args[0]);
    return field != nullptr ? rounded(of(1), field->microseconds) : Spread();
  }
  if (is_one_of({F_EXTRACT_TEXT_DATE, F_EXTRACT_TEXT_TIMESTAMP, F_EXTRACT_TEXT_TIMESTAMPTZ, F_DATE_PART_TEXT_TIMESTAMP,
                 F_DATE_PART_TEXT_TIMESTAMPTZ})) {
    if (pg_strcasecmp(field_name(args[0]), "epoch") == 0) return scaled(of(1), 1.0 / USECS_PER_SEC);
    const Field* field = find_field(args[0]);
    if (field != nullptr && field->cycle > 0) return {std::min(field->cycle - 1, of(1).width / field->microseconds), 1};
  }
  return {};
}

}  // namespace

// Nothing unless the expression rounds. A column's own step counts as zero, as its statistics tell its values better.
std::optional<double> TableAccess::possible_values(const ir::Table& table, ScalarRef value,
                                                   Span<ir::Attribute> attributes) {
  if (!value->is(ScalarKind::call)) return std::nullopt;
  const Spread spread = spread_of(value, [&](ScalarRef column) {
    const auto attribute = std::ranges::find(attributes, column->column, &ir::Attribute::column);
    if (attribute == attributes.end() || attribute->number <= 0) return Spread();
    PlannerInfo* root = statistics_root(table);
    const ir::Frequencies* stored = frequencies_in({root, find_base_rel(root, 1)}, table, *attribute);
    const auto range = stored != nullptr ? stored->range(costs_.columns) : std::nullopt;
    return range ? Spread{range->high - range->low} : Spread();
  });
  const double values = std::floor(spread.width / spread.step) + 1;
  return values >= 1 && std::isfinite(values) ? std::optional(values) : std::nullopt;
}

}  // namespace pg
