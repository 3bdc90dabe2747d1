// ServerRangeAnalyzer::implied_by (range_analyzer.h): restates a predicate as inequalities, which a range join can
// search by. It knows comparisons, open ends written with IS NULL or COALESCE, the operators of range types and of
// networks, OVERLAPS, and limits on a difference.
#include "ir/predicate.h"
#include "pg/catalog/calls.h"
#include "pg/catalog/catchable.h"
#include "pg/catalog/range_analyzer.h"

extern "C" {
#include "access/htup_details.h"
#include "access/nbtree.h"
#include "access/transam.h"
#include "catalog/pg_range.h"
#include "utils/builtins.h"
#include "utils/numeric.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

// Whether the family can sort values of each type, and compare one with the other.
bool can_order(Oid family, Oid first, Oid second) {
  const auto compares = [&](Oid a, Oid b) { return OidIsValid(get_opfamily_proc(family, a, b, BTORDER_PROC)); };
  return compares(first, first) && compares(second, second) && compares(first, second) &&
         OidIsValid(get_opfamily_member(family, first, first, BTLessStrategyNumber));
}

// The value of a numeric constant, or the microseconds that an interval counts as in a comparison. NaN for the rest.
double magnitude_of(ScalarRef scalar) {
  if (!scalar->is(ScalarKind::constant)) return NAN;
  if (const auto integer = ir::integer_value(scalar)) return static_cast<double>(*integer);
  const Datum value = constant_value(scalar);
  switch (scalar->type->id) {
    case FLOAT4OID: return DatumGetFloat4(value);
    case FLOAT8OID: return DatumGetFloat8(value);
    case NUMERICOID: return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, value));
    case INTERVALOID: {
      const Interval* span = DatumGetIntervalP(value);
      // Parts of opposite signs could cancel, and leave nothing but the error of rounding.
      if (std::min<int64>({span->month, span->day, span->time}) < 0 &&
          std::max<int64>({span->month, span->day, span->time}) > 0)
        return NAN;
      return (1.0 * span->month * DAYS_PER_MONTH + span->day) * USECS_PER_DAY + static_cast<double>(span->time);
    }
    default: return NAN;
  }
}

// Collects the inequalities that one predicate implies.
class InequalityFinder {
 public:
  InequalityFinder(ServerCatalog& catalog, ir::Builder& build, ScalarRef source)
      : catalog_(catalog), build_(build), make_{catalog, build}, source_(source) {}

  Span<ir::Inequality> find() {
    if (source_->is(ScalarKind::or_of)) {
      from_open_end();
      from_symmetric_between();
    } else if (const auto test = as_inequality(source_)) {
      from_comparison(*test);
    } else if (source_->args.size() == 2) {
      from_operator(called_function(source_), source_->args[0], source_->args[1]);
    } else if (calls_one_of(source_, {F_OVERLAPS_TIMESTAMP_TIMESTAMP_TIMESTAMP_TIMESTAMP,
                                      F_OVERLAPS_TIMESTAMPTZ_TIMESTAMPTZ_TIMESTAMPTZ_TIMESTAMPTZ,
                                      F_OVERLAPS_TIME_TIME_TIME_TIME})) {
      from_overlaps();
    }
    return ir::keep(found_);
  }

 private:
  // Matches `<`, `<=`, `>=` or `>`. Of the stable ones, the executor knows only those of the built-in times.
  std::optional<ir::Inequality> as_inequality(ScalarRef test) const {
    if (test == nullptr || !test->is(ScalarKind::comparison)) return std::nullopt;
    const ir::Function& function = *test->function;
    const ir::Comparison comparison = function.comparison;
    const Oid id = as<OpExpr>(shell_of(&function))->opno;
    const auto can_sort = [&](ScalarRef arg) {
      return arg->type->is_safe_to_sort() && (arg->type->collation == InvalidOid || function.collation != InvalidOid);
    };
    if (comparison == ir::Comparison::other || comparison == ir::Comparison::equal ||
        !std::ranges::all_of(test->args, can_sort) ||
        (function.features.has(Features::is_mutable) &&
         (id >= FirstGenbkiObjectId || function.family != catalog_.type(DATEOID)->family)))
      return std::nullopt;
    Oid types[2] = {};
    op_input_types(id, &types[0], &types[1]);
    const std::size_t low = comparison < ir::Comparison::equal ? 0 : 1;
    if (!can_order(function.family, types[low], types[1 - low])) return std::nullopt;
    return ir::Inequality{operand(test->args[low], types[low]),
                          operand(test->args[1 - low], types[1 - low]),
                          function.family,
                          function.collation,
                          comparison == ir::Comparison::less || comparison == ir::Comparison::greater,
                          source_,
                          /*is_exact=*/test == source_};
  }

  static ir::Inequality::Operand operand(ScalarRef value, Oid type, ir::Reading reading = ir::Reading::value) {
    return {value, reading, type, failure_of(value)};
  }

  void add_at_most(ScalarRef low, ScalarRef high) {
    if (const auto test = as_inequality(catalog_.compare(build_, ir::Comparison::less_or_equal, low, high)))
      found_.push_back(*test);
  }

  void from_comparison(ir::Inequality test) {
    found_.push_back(test);
    if (const double most = magnitude_of(test.greater.value); !std::isnan(most))
      from_difference(test.lesser.value, most, /*is_upper=*/true, /*may_be_nan=*/false);
    if (const double least = magnitude_of(test.lesser.value); !std::isnan(least))
      from_difference(test.greater.value, least, /*is_upper=*/false, /*may_be_nan=*/true);

    // `x <= coalesce(hi, x)` has an open end where `hi` is null.
    for (const auto& [end, other] : {std::pair(&test.lesser, &test.greater), std::pair(&test.greater, &test.lesser)}) {
      const ScalarRef value = end->value;
      if (value->is(ScalarKind::call) && IsA(shell_of(value->function), CoalesceExpr) &&
          value->columns.intersects(other->value->columns)) {
        *end = operand(value->args[0], end->type, ir::Reading::value_or_open);
        test.is_exact = false;
        return found_.push_back(test);
      }
    }
  }

  // `hi IS NULL OR x < hi`, or likewise with an operand that is null whenever `hi` is.
  void from_open_end() {
    const auto is_null_test = [](ScalarRef arm) { return arm->is(ScalarKind::is_null); };
    if (std::ranges::count_if(source_->args, is_null_test) + 1 != std::ssize(source_->args)) return;
    auto test = as_inequality(*std::ranges::find_if_not(source_->args, is_null_test));
    if (!test) return;
    test->is_exact = true;
    for (const ScalarRef arm : source_->args) {
      if (!is_null_test(arm)) continue;
      const ScalarRef tested = arm->args[0];
      const auto is_null_too = [&](ScalarRef value) {
        return value == tested || (tested->is(ScalarKind::column) && ir::is_null_when(value, {tested->column}));
      };
      ir::Inequality::Operand& end = is_null_too(test->lesser.value) ? test->lesser : test->greater;
      if (!is_null_too(end.value)) return;
      end.reading = ir::Reading::value_or_open;
      test->is_exact &= end.value == tested;
    }
    found_.push_back(*test);
  }

  // `x BETWEEN SYMMETRIC a AND b` arrives as `(x >= a AND x <= b) OR (x >= b AND x <= a)`.
  void from_symmetric_between() {
    Vec<ir::Inequality> tests;
    for (const ScalarRef arm : source_->args) {
      for (const ScalarRef conjunct : ir::conjuncts(arm)) {
        const auto test = ir::conjuncts(arm).size() == 2 ? as_inequality(conjunct) : std::nullopt;
        if (!test || test->collation != InvalidOid || conjunct->has(Features::is_mutable)) return;
        tests.push_back(*test);
      }
    }
    if (tests.size() != 4) return;
    const ScalarRef x = tests[0].greater.value;
    const ScalarRef a = tests[0].lesser.value;
    const ScalarRef b = tests[1].greater.value;
    if (tests[1].lesser.value != x || tests[2].lesser.value != b || tests[2].greater.value != x ||
        tests[3].lesser.value != x || tests[3].greater.value != a || a->type->id != b->type->id ||
        std::ranges::any_of(tests, [&](const ir::Inequality& test) { return test.family != x->type->family; }))
      return;
    add_at_most(min_or_max(IS_LEAST, a, b), x);
    add_at_most(x, min_or_max(IS_GREATEST, a, b));
  }

  void from_operator(Oid function, ScalarRef a, ScalarRef b) {
    using enum ir::Reading;
    switch (function) {
      case F_RANGE_OVERLAPS: return add_overlap(a, b, range);
      case F_RANGE_CONTAINS_ELEM: return add_overlap(a, b, value);
      case F_ELEM_CONTAINED_BY_RANGE: return add_overlap(b, a, value);
      case F_RANGE_CONTAINS: return add_overlap(a, b, range_or_open);
      case F_RANGE_CONTAINED_BY: return add_overlap(b, a, range_or_open);
      case F_NETWORK_SUB:
      case F_NETWORK_SUBEQ: return add_subnet(a, b);
      case F_NETWORK_SUP:
      case F_NETWORK_SUPEQ: return add_subnet(b, a);
      default: return;
    }
  }

  // The value of a range type and `other` have a point in common, or `other` is empty and is read as open.
  void add_overlap(ScalarRef range, ScalarRef other, ir::Reading reading) {
    HeapTuple tuple = SearchSysCache1(RANGETYPE, ObjectIdGetDatum(getBaseType(range->type->id)));
    if (!HeapTupleIsValid(tuple)) return;
    const FormData_pg_range stored = *as<FormData_pg_range>(GETSTRUCT(tuple));
    ReleaseSysCache(tuple);
    const Oid family = get_opclass_family(stored.rngsubopc);
    const Oid type = get_opclass_input_type(stored.rngsubopc);
    if (!can_order(family, type, type) || !catalog_.type(stored.rngsubtype, -1, stored.rngcollation)->is_safe_to_sort())
      return;
    const ir::Inequality::Operand ends[] = {operand(range, type, ir::Reading::range), operand(other, type, reading)};
    for (const std::size_t low : {0, 1}) {
      found_.push_back(
          {ends[low], ends[1 - low], family, stored.rngcollation, /*is_strict=*/false, source_, /*is_exact=*/false});
    }
  }

  // The addresses within a network sort from the network itself to its last host.
  void add_subnet(ScalarRef address, ScalarRef network) {
    const ScalarRef whole_mask = make_.constant(INT4OID, Int32GetDatum(-1));
    add_at_most(make_.call(F_NETWORK, {network}), address);
    add_at_most(address, make_.call(F_SET_MASKLEN_INET_INT4, {make_.call(F_BROADCAST, {network}), whole_mask}));
  }

  // OVERLAPS takes the ends of a period in either order. If one is null, it can be true only where the other lies
  // within the second period. LEAST and GREATEST ignore a null.
  void from_overlaps() {
    const Span<ScalarRef> ends = source_->args;
    add_at_most(min_or_max(IS_LEAST, ends[0], ends[1]), min_or_max(IS_GREATEST, ends[2], ends[3]));
    add_at_most(min_or_max(IS_LEAST, ends[2], ends[3]), min_or_max(IS_GREATEST, ends[0], ends[1]));
  }

  ScalarRef min_or_max(MinMaxOp choice, ScalarRef a, ScalarRef b) const {
    MinMaxExpr* node = makeNode(MinMaxExpr);
    node->minmaxtype = a->type->id;
    node->op = choice;
    node->args = list_make2(catalog_.stand_in(a), catalog_.stand_in(b));
    node->location = -1;
    return catalog_.to_scalar(build_, as_node(node));
  }

  // `a - b <= limit` implies `a <= b + limit`, and `a - b >= limit` implies `b + limit <= a`. The second fails if the
  // difference is NaN, which passes every lower limit.
  void from_difference(ScalarRef value, double limit, bool is_upper, bool may_be_nan) {
    ir::check_interrupts();
    if (calls_one_of(value, {F_ABS_INT2, F_ABS_INT4, F_ABS_INT8, F_ABS_NUMERIC, F_ABS_FLOAT4, F_ABS_FLOAT8})) {
      if (!is_upper) return;
      from_difference(value->args[0], limit, /*is_upper=*/true, /*may_be_nan=*/false);
      from_difference(value->args[0], -limit, /*is_upper=*/false, /*may_be_nan=*/false);
    } else if (calls_one_of(value, {F_EXTRACT_TEXT_INTERVAL, F_DATE_PART_TEXT_INTERVAL})) {
      const ScalarRef unit = value->args[0];
      if (unit->is(ScalarKind::constant) && pg_strcasecmp(TextDatumGetCString(constant_value(unit)), "epoch") == 0)
        from_difference(value->args[1], limit * USECS_PER_SEC, is_upper, may_be_nan);
    } else if (const ScalarRef shifted = shifted_subtrahend(value, limit, is_upper, may_be_nan)) {
      is_upper ? add_at_most(value->args[0], shifted) : add_at_most(shifted, value->args[0]);
    }
  }

  // For `a - b`, returns `b + limit`, moved outwards by more than any rounding of the limit or the difference.
  ScalarRef shifted_subtrahend(ScalarRef difference, double limit, bool is_upper, bool may_be_nan) const {
    constexpr double rounding = 1e-6;  // Several times that of a float4.
    constexpr double smallest = 1e-30;
    constexpr double largest = 1e18;  // Fits a bigint.
    if (difference->args.size() != 2 || !(std::abs(limit) < largest)) return nullptr;
    limit += (is_upper ? 1 : -1) * std::max(std::abs(limit) * rounding, smallest);
    const auto whole = static_cast<int64>(is_upper ? std::floor(limit) : std::ceil(limit));
    const ScalarRef b = difference->args[1];
    const auto plus = [&](Oid function, Oid type, Datum amount) {
      return make_.call(function, {b, make_.constant(type, amount)});
    };
    switch (called_function(difference)) {
      case F_INT2MI:
      case F_INT42MI:
      case F_INT82MI: return plus(F_INT28PL, INT8OID, Int64GetDatum(whole));
      case F_INT24MI:
      case F_INT4MI:
      case F_INT84MI: return plus(F_INT48PL, INT8OID, Int64GetDatum(whole));
      case F_INT28MI:
      case F_INT48MI:
      case F_INT8MI: return plus(F_INT8PL, INT8OID, Int64GetDatum(whole));
      case F_DATE_MI:
        return std::abs(whole) > INT_MAX ? nullptr : plus(F_DATE_PLI, INT4OID, Int32GetDatum(static_cast<int>(whole)));
      case F_TIMESTAMP_MI: return plus(F_TIMESTAMP_PL_INTERVAL, INTERVALOID, interval_of(whole));
      case F_TIMESTAMPTZ_MI: return plus(F_TIMESTAMPTZ_PL_INTERVAL, INTERVALOID, interval_of(whole));
      case F_FLOAT4MI: return may_be_nan ? nullptr : plus(F_FLOAT48PL, FLOAT8OID, Float8GetDatum(limit));
      case F_FLOAT8MI: return may_be_nan ? nullptr : plus(F_FLOAT8PL, FLOAT8OID, Float8GetDatum(limit));
      case F_NUMERIC_SUB:
        return may_be_nan ? nullptr
                          : plus(F_NUMERIC_ADD, NUMERICOID, DirectFunctionCall1(float8_numeric, Float8GetDatum(limit)));
      default: return nullptr;
    }
  }

  ServerCatalog& catalog_;
  ir::Builder& build_;
  CallBuilder make_;
  ScalarRef source_;
  Vec<ir::Inequality> found_;
};

}  // namespace

ir::RangeAnalyzer& ServerCatalog::ranges() {
  if (ranges_ == nullptr) ranges_ = ir::make<ServerRangeAnalyzer>(*this);
  return *ranges_;
}

Span<ir::Inequality> ServerRangeAnalyzer::implied_by(ir::Builder& build, ScalarRef predicate) {
  if (predicate->has(Features::is_volatile | Features::has_subplan)) return {};
  const auto [known, is_new] = implied_.try_emplace(predicate);
  if (is_new) known->second = InequalityFinder(catalog_, build, predicate).find();
  return known->second;
}

}  // namespace pg
