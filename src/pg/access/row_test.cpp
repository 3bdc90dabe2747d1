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

bool is_cheap_to_test(double cost, const ir::CostParameters& costs) {
  return cost <= costs.sampling.most_operators * costs.cpu_operator;
}

bool is_large_value(Datum value, double most_bytes) {
  const auto* stored = as<varlena>(DatumGetPointer(value));
  return VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored) || VARSIZE_ANY_EXHDR(stored) > most_bytes;
}

bool is_safe_to_test(ScalarRef predicate, Span<ir::Attribute> attributes, const ir::CostParameters& costs) {
  ColumnSet stored;
  for (const auto& [column, number] : attributes) {
    if (number > 0) stored.add(column);
  }
  return !predicate->has(Features::is_mutable | Features::fallible | Features::has_subquery) &&
         predicate->columns.is_subset_of(stored) && is_cheap_to_test(predicate->cost, costs);
}

RowTest::RowTest(Statement& statement, ScalarRef predicate, Span<ir::Attribute> attributes)
    : RowTest(make_ands_implicit(as<Expr>(ScanExpressions(statement, attributes)(predicate)))) {}

RowTest::RowTest(List* conditions) {
  for (Node* condition : each<Node>(conditions)) {
    const auto* null_test = IsA(condition, NullTest) ? as<NullTest>(condition) : nullptr;
    if (null_test != nullptr && IsA(null_test->arg, Var) && !null_test->argisrow) continue;
    for (const Var* column : each<Var>(pull_var_clause(condition, 0))) {
      if (!ir::contains(read_, column->varattno)) read_.push_back(column->varattno);
    }
  }
  fix_opfuncids(as_node(conditions));
  convert_saop_to_hashed_saop(as_node(conditions));
  condition_ = ExecInitQual(conditions, nullptr);
  context_ = CreateStandaloneExprContext();
}

bool RowTest::reads_large_value(TupleTableSlot* row, double most_bytes) const {
  return std::ranges::any_of(read_, [&](int attribute) {
    if (TupleDescAttr(row->tts_tupleDescriptor, attribute - 1)->attlen != -1) return false;
    bool is_null = false;
    const Datum value = slot_getattr(row, attribute, &is_null);
    return !is_null && is_large_value(value, most_bytes);
  });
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
