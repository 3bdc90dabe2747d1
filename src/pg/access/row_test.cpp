#include "pg/access/row_test.h"

#include <cfloat>

#include "pg/access/scan_expressions.h"

extern "C" {
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"
}

namespace pg {
namespace {

// Clamps a number to a finite range. Infinities and NaN keep their place at the ends of the sort order, and no longer
// spoil arithmetic on positions.
double finite(double number) { return std::isnan(number) ? FLT_MAX : std::clamp<double>(number, -FLT_MAX, FLT_MAX); }

}  // namespace

bool is_safe_to_test(ScalarRef predicate, Span<ir::Attribute> attributes) {
  constexpr double most_operators = 200;  // A cap on the planning time that testing one row may take.
  ColumnSet stored;
  for (const auto& [column, number] : attributes) {
    if (number > 0) stored.add(column);
  }
  return !predicate->has(Features::is_mutable | Features::fallible | Features::has_subquery) &&
         predicate->columns.is_subset_of(stored) && predicate->cost <= most_operators * cpu_operator_cost;
}

RowTest::RowTest(Statement& statement, ScalarRef predicate, Span<ir::Attribute> attributes) {
  Node* condition = ScanExpressions(statement, attributes)(predicate);
  fix_opfuncids(condition);
  convert_saop_to_hashed_saop(condition);
  condition_ = ExecInitQual(make_ands_implicit(as<Expr>(condition)), nullptr);
  context_ = CreateStandaloneExprContext();
}

bool RowTest::passes(TupleTableSlot* row) const {
  context_->ecxt_scantuple = row;
  return ExecQualAndReset(condition_, context_);
}

Positions::Positions(const ir::Type& type) : type_(getBaseType(type.id)), collation_(type.collation) {
  if (is_ordered()) return;
  TypeCacheEntry* entry = lookup_type_cache(type_, TYPECACHE_HASH_EXTENDED_PROC_FINFO);
  const bool has_collation = OidIsValid(collation_) || !OidIsValid(entry->typcollation);
  if (OidIsValid(entry->hash_extended_proc) && has_collation) hash_ = &entry->hash_extended_proc_finfo;
}

bool Positions::is_ordered() const {
  return ir::contains(
      Span<Oid>{INT2OID, INT4OID, INT8OID, FLOAT4OID, FLOAT8OID, NUMERICOID, DATEOID, TIMESTAMPOID, TIMESTAMPTZOID},
      type_);
}

double Positions::operator()(Datum value) const {
  switch (type_) {
    case INT2OID: return DatumGetInt16(value);
    case INT4OID: return DatumGetInt32(value);
    case INT8OID:
    case TIMESTAMPOID:
    case TIMESTAMPTZOID: return static_cast<double>(DatumGetInt64(value));
    case DATEOID: return static_cast<double>(DatumGetDateADT(value)) * USECS_PER_DAY;
    case FLOAT4OID: return finite(DatumGetFloat4(value));
    case FLOAT8OID: return finite(DatumGetFloat8(value));
    case NUMERICOID: return finite(DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, value)));
    default: return static_cast<double>(DatumGetUInt64(FunctionCall2Coll(hash_, collation_, value, 0)) >> 11);
  }
}

}  // namespace pg
