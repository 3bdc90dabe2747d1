#include "pg/catalog/key_shape.h"

extern "C" {
#include "access/amapi.h"
#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "catalog/pg_index.h"
#include "catalog/pg_partitioned_table.h"
#include "utils/builtins.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// The ancestor's number for a column of the table, or zero if the ancestor lacks it.
AttrNumber number_in(Oid ancestor, Oid table, AttrNumber number) {
  if (table == ancestor || number == 0) return number;
  const char* name = get_attname(table, number, /*missing_ok=*/true);
  return name == nullptr ? AttrNumber{0} : get_attnum(ancestor, name);
}

// The Vars of a stored list of key expressions.
List* key_variables(SysCacheIdentifier cache, HeapTuple row, AttrNumber column) {
  bool is_null = false;
  const Datum stored = SysCacheGetAttr(cache, row, column, &is_null);
  return is_null ? NIL : pull_var_clause(static_cast<Node*>(stringToNode(TextDatumGetCString(stored))), 0);
}

void set_columns(KeyShape& shape, Oid ancestor, Oid table, const int2vector& columns, const List* variables) {
  for (int i = 0; i < shape.column_count; ++i) shape.columns.at(i) = number_in(ancestor, table, columns.values[i]);
  std::size_t count = 0;
  for (const Var* var : each<Var>(variables)) {
    const AttrNumber number = number_in(ancestor, table, var->varattno);
    if (number > 0 && count < shape.in_expressions.size() && !ir::contains(shape.in_expressions, number))
      shape.in_expressions[count++] = number;
  }
}

}  // namespace

std::optional<KeyShape> read_index_key(Oid index, Oid ancestor) {
  HeapTuple row = SearchSysCacheCopy1(INDEXRELID, ObjectIdGetDatum(index));
  HeapTuple relation = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(index));
  if (row == nullptr || relation == nullptr) return std::nullopt;
  const auto& form = *as<FormData_pg_index>(GETSTRUCT(row));
  const IndexAmRoutine* method =
      GetIndexAmRoutineByAmId(as<FormData_pg_class>(GETSTRUCT(relation))->relam, /*noerror=*/true);
  if (!form.indisvalid || method == nullptr) return std::nullopt;
  KeyShape shape{/*is_partition_key=*/false, method->amcanorder, method->amcanorderbyop, form.indnkeyatts};
  set_columns(shape, ancestor, form.indrelid, form.indkey, key_variables(INDEXRELID, row, Anum_pg_index_indexprs));
  return shape;
}

std::optional<KeyShape> read_partition_key(Oid table, Oid ancestor) {
  HeapTuple row = SearchSysCacheCopy1(PARTRELID, ObjectIdGetDatum(table));
  if (row == nullptr) return std::nullopt;
  const auto& form = *as<FormData_pg_partitioned_table>(GETSTRUCT(row));
  KeyShape shape{.is_partition_key = true, .column_count = form.partnatts};
  set_columns(shape, ancestor, table, form.partattrs,
              key_variables(PARTRELID, row, Anum_pg_partitioned_table_partexprs));
  return shape;
}

}  // namespace pg
