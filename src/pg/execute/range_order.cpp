#include "pg/execute/range_order.h"

extern "C" {
#include "access/nbtree.h"
#include "access/transam.h"
#include "catalog/pg_operator.h"
#include "utils/date.h"
#include "utils/datum.h"
#include "utils/rangetypes.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

static_assert(sizeof(Datum) == sizeof(int64));

// NaN is the largest float, and the two zeros are equal.
int64 float_as_integer(double value) {
  if (std::isnan(value)) return PG_INT64_MAX;
  const auto magnitude = std::bit_cast<int64>(std::abs(value));
  return value < 0 ? -magnitude : magnitude;
}

// A time that the wider type cannot hold lies between that type's finite values and its infinity.
template <class Time>
int64 widened(Timestamp (*convert)(Time, int*), Time value) {
  int overflow = 0;
  const Timestamp converted = convert(value, &overflow);
  return overflow == 0 ? converted : overflow > 0 ? DT_NOEND - 1 : DT_NOBEGIN + 1;
}

// Turns a value into an integer that orders it as the built-in comparison with the type `other` does. Null if there is
// no such conversion.
auto integer_conversion(Oid type, Oid other) -> int64 (*)(Datum) {
  if (type == DATEOID && other == TIMESTAMPOID)
    return [](Datum value) { return widened(date2timestamp_opt_overflow, DatumGetDateADT(value)); };
  if (type == DATEOID && other == TIMESTAMPTZOID)
    return [](Datum value) { return widened(date2timestamptz_opt_overflow, DatumGetDateADT(value)); };
  if (type == TIMESTAMPOID && other == TIMESTAMPTZOID)
    return [](Datum value) { return widened(timestamp2timestamptz_opt_overflow, DatumGetTimestamp(value)); };
  switch (type) {
    case INT2OID: return [](Datum value) -> int64 { return DatumGetInt16(value); };
    case INT4OID:
    case DATEOID: return [](Datum value) -> int64 { return DatumGetInt32(value); };
    case INT8OID:
    case TIMEOID:
    case TIMESTAMPOID:
    case TIMESTAMPTZOID: return [](Datum value) -> int64 { return DatumGetInt64(value); };
    case FLOAT4OID: return [](Datum value) { return float_as_integer(DatumGetFloat4(value)); };
    case FLOAT8OID: return [](Datum value) { return float_as_integer(DatumGetFloat8(value)); };
    default: return nullptr;
  }
}

void find_comparison(Oid family, Oid first, Oid second, FmgrInfo* function) {
  const Oid id = get_opfamily_proc(family, first, second, BTORDER_PROC);
  if (!OidIsValid(id)) elog(ERROR, "operator family %u cannot compare types %u and %u", family, first, second);
  fmgr_info(id, function);
}

}  // namespace

void RangeOrder::init(const InequalitySettings& settings, const Node* lesser_operand, const Node* greater_operand) {
  settings_ = settings;
  const OperandSettings operands[] = {settings.lesser, settings.greater};
  const Node* const expressions[] = {lesser_operand, greater_operand};
  const bool has_integers = settings.family < FirstGenbkiObjectId &&
                            integer_conversion(operands[lesser].type, operands[greater].type) != nullptr &&
                            integer_conversion(operands[greater].type, operands[lesser].type) != nullptr;
  for (const Operand operand : {lesser, greater}) {
    Side& side = sides_[operand];
    const Oid type = operands[operand].type;
    side.reading = operands[operand].reading;
    side.stored_type = getBaseType(exprType(expressions[operand]));
    if (side.reading == ir::Reading::range || side.reading == ir::Reading::range_or_open) {
      side.range_type = lookup_type_cache(side.stored_type, TYPECACHE_RANGE_INFO);
      side.stored_type = side.range_type->rngelemtype->type_id;
    }
    if (has_integers) {
      side.to_integer = integer_conversion(type, operands[1 - operand].type);
      side.stored_type = INT8OID;
    } else {
      find_comparison(settings.family, type, type, &side.among);
    }
    get_typlenbyval(side.stored_type, &side.length, &side.is_by_value);
  }
  if (has_integers) return;
  find_comparison(settings.family, operands[lesser].type, operands[greater].type, &across_);
  if (operands[lesser].type != operands[greater].type) return;
  support_.ssup_cxt = CurrentMemoryContext;
  support_.ssup_collation = settings.collation;
  support_.abbreviate = true;
  PrepareSortSupportFromOrderingOp(sort_order().less, &support_);
}

RangeEnd RangeOrder::read(Operand operand, Datum value, bool is_null) {
  const Side& side = sides_[operand];
  if (is_null) return {side.reading == ir::Reading::value_or_open ? RangeEnd::open : RangeEnd::absent};
  if (side.range_type != nullptr) {
    RangeBound bounds[2];
    bool is_empty = false;
    range_deserialize(side.range_type, DatumGetRangeTypeP(value), &bounds[lesser], &bounds[greater], &is_empty);
    if (is_empty) return {side.reading == ir::Reading::range_or_open ? RangeEnd::open : RangeEnd::absent};
    if (bounds[operand].infinite) return {RangeEnd::open};
    value = bounds[operand].val;
  }
  if (side.to_integer != nullptr) return {RangeEnd::finite, static_cast<Datum>(side.to_integer(value))};
  if (abbreviates()) {
    if (side.length == -1) value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));
    return {RangeEnd::finite, value, support_.abbrev_converter(value, &support_)};
  }
  // Each comparison would otherwise unpack the value again.
  return {RangeEnd::finite, side.length == -1 ? PointerGetDatum(PG_DETOAST_DATUM(value)) : value};
}

RangeEnd RangeOrder::copy(Operand operand, RangeEnd end) const {
  const Side& side = sides_[operand];
  if (end.kind == RangeEnd::finite && !side.is_by_value) end.value = datumCopy(end.value, false, side.length);
  return end;
}

Size RangeOrder::size_of(Operand operand, RangeEnd end) const {
  const Side& side = sides_[operand];
  return end.kind == RangeEnd::finite && !side.is_by_value ? datumGetSize(end.value, false, side.length) : 0;
}

RangeOrder::SortOrder RangeOrder::sort_order() const {
  if (sides_[lesser].to_integer != nullptr) return {INT8OID, Int8LessOperator, InvalidOid};
  const Oid type = settings_.lesser.type;
  return {sides_[lesser].stored_type, get_opfamily_member(settings_.family, type, type, BTLessStrategyNumber),
          settings_.collation};
}

}  // namespace pg
