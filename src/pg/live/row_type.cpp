#include "pg/live/row_type.h"

#include "pg/views/keyed_table.h"

extern "C" {
#include "common/hashfn.h"
#include "utils/datum.h"
}

namespace pg::live {
namespace {

// A short value may come with or without its sign extended, depending on whether it was stored or computed.
Datum significant_bits(Datum value, const TypeCacheEntry& type) {
  const bool is_short = type.typbyval && type.typlen < static_cast<int>(sizeof(Datum));
  return is_short ? value & ((Datum{1} << (8 * type.typlen)) - 1) : value;
}

}  // namespace

RowType::RowType(const ir::Builder& build, Span<ColumnId> columns, Sameness sameness) {
  for (const ColumnId column : columns) {
    const ir::Type& type = build.type(column);
    columns_.push_back(
        {lookup_type_cache(type.id, TYPECACHE_EQ_OPR_FINFO | TYPECACHE_HASH_PROC_FINFO | TYPECACHE_CMP_PROC_FINFO),
         type.collation, sameness == Sameness::image || type.equal_is_identical});
  }
}

int64 RowType::hash(Values values, std::size_t count) const {
  uint64 digest = count;
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [type, collation, is_compared_by_image] = columns_[i];
    uint32 own = 0;
    if (!values[i].isnull) {
      own = is_compared_by_image
                ? datum_image_hash(significant_bits(values[i].value, *type), type->typbyval, type->typlen)
                : DatumGetUInt32(FunctionCall1Coll(&type->hash_proc_finfo, collation, values[i].value));
    }
    digest = hash_combine64(digest, own);
  }
  return static_cast<int64>(digest);
}

bool RowType::are_same(Values a, Values b, std::size_t count) const {
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [type, collation, is_compared_by_image] = columns_[i];
    if (a[i].isnull != b[i].isnull) return false;
    if (a[i].isnull) continue;
    const bool is_same = is_compared_by_image
                             ? datum_image_eq(significant_bits(a[i].value, *type), significant_bits(b[i].value, *type),
                                              type->typbyval, type->typlen)
                             : DatumGetBool(FunctionCall2Coll(&type->eq_opr_finfo, collation, a[i].value, b[i].value));
    if (!is_same) return false;
  }
  return true;
}

int RowType::compare(std::size_t column, Datum a, Datum b) const {
  return DatumGetInt32(FunctionCall2Coll(&columns_[column].type->cmp_proc_finfo, columns_[column].collation, a, b));
}

// A value that is stored out of line is fetched, because it may be written to the view.
NullableDatum RowType::copy(std::size_t column, NullableDatum value) const {
  const TypeCacheEntry& type = *columns_[column].type;
  if (value.isnull) return value;
  return {type.typlen == -1 ? PointerGetDatum(PG_DETOAST_DATUM_COPY(value.value))
                            : datumCopy(value.value, type.typbyval, type.typlen),
          false};
}

Datum RowType::pack(Values values) const {
  Packer packer;
  for (std::size_t i = 0; i < size(); ++i) packer.add(values[i], columns_[i].type->typbyval, columns_[i].type->typlen);
  return packer.finish();
}

std::span<NullableDatum> RowType::unpack(Datum packed) const {
  const std::span<NullableDatum> values = unpack_values(packed);
  if (values.size() != size()) elog(ERROR, "a live view has stored %zu values in place of %zu", values.size(), size());
  return values;
}

}  // namespace pg::live
