#include "pg/variants/column_skew.h"

#include <numeric>

extern "C" {
#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_statistic.h"
#include "common/hashfn.h"
#include "utils/datum.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// Any plan is quick for fewer rows than this, so they make one class.
constexpr double fewest_notable_rows = 100;

struct CachedSkew {
  std::array<Oid, 3> key;
  ColumnSkew skew;
};

MemoryContext skew_memory = nullptr;
HTAB* cached_skews = nullptr;
bool have_statistics_changed = true;

HTAB* current_cache() {
  if (skew_memory == nullptr) {
    skew_memory = AllocSetContextCreate(TopMemoryContext, "optimizer skew", ALLOCSET_SMALL_SIZES);
    CacheRegisterSyscacheCallback(
        STATRELATTINH, [](Datum, int, uint32) { have_statistics_changed = true; }, 0);
  }
  if (!have_statistics_changed) return cached_skews;
  MemoryContextReset(skew_memory);
  HASHCTL shape{.keysize = sizeof(CachedSkew::key), .entrysize = sizeof(CachedSkew), .hcxt = skew_memory};
  cached_skews = hash_create("optimizer skew", 64, &shape, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
  have_statistics_changed = false;
  return cached_skews;
}

ColumnSkew classify_values(const AttStatsSlot& slot, const FormData_pg_statistic& stored, double rows) {
  const double most_rows = slot.numbers[0] * rows;
  const auto class_of = [&](double fraction) {
    return static_cast<int>(std::log10(std::max(1.0, most_rows / std::max(fewest_notable_rows, fraction * rows))));
  };
  const double distinct = stored.stadistinct < 0 ? -stored.stadistinct * rows : stored.stadistinct;
  const double rest = 1 - stored.stanullfrac - std::accumulate(slot.numbers, slot.numbers + slot.nnumbers, 0.0);
  ColumnSkew skew{.class_of_rest = class_of(rest / std::max(1.0, distinct - slot.nvalues)),
                  .most_rows = static_cast<int>(std::min<double>(most_rows, PG_INT32_MAX))};
  if (skew.class_of_rest == 0) return {};

  const auto hashed = [&](FunctionRef<uint32(Datum)> hash) {
    auto* common = static_cast<CommonValue*>(MemoryContextAlloc(skew_memory, slot.nvalues * sizeof(CommonValue)));
    for (int i = 0; i < slot.nvalues; ++i) common[i] = {hash(slot.values[i]), class_of(slot.numbers[i])};
    return Span<CommonValue>(common, slot.nvalues);
  };
  skew.by_value = hashed([&](Datum value) { return hash_of_value(value, slot.valuetype); });
  Oid output = InvalidOid;
  bool is_varlena = false;
  getTypeOutputInfo(slot.valuetype, &output, &is_varlena);
  if (output < FirstGenbkiObjectId && !type_is_rowtype(slot.valuetype) && !type_is_array_domain(slot.valuetype))
    skew.by_text = hashed([&](Datum value) { return hash_of_text(OidOutputFunctionCall(output, value)); });
  return skew;
}

ColumnSkew read_skew(Oid table, AttrNumber attribute, bool with_children) {
  HeapTuple relation = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(table));
  if (relation == nullptr) return {};
  const auto* size = as<FormData_pg_class>(GETSTRUCT(relation));
  HeapTuple statistics = SearchSysCacheCopy3(STATRELATTINH, ObjectIdGetDatum(table), Int16GetDatum(attribute),
                                             BoolGetDatum(with_children && size->relhassubclass));
  AttStatsSlot slot;
  if (statistics == nullptr ||
      !get_attstatsslot(&slot, statistics, STATISTIC_KIND_MCV, InvalidOid, ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS))
    return {};
  return classify_values(slot, *as<FormData_pg_statistic>(GETSTRUCT(statistics)), size->reltuples);
}

}  // namespace

const ColumnSkew& skew_of(Oid table, AttrNumber attribute, bool with_children) {
  HTAB* cache = current_cache();
  const std::array<Oid, 3> key{table, static_cast<Oid>(attribute), with_children};
  if (const void* known = hash_search(cache, &key, HASH_FIND, nullptr))
    return static_cast<const CachedSkew*>(known)->skew;
  const ColumnSkew skew = read_skew(table, attribute, with_children);
  return static_cast<CachedSkew*>(hash_search(cache, &key, HASH_ENTER, nullptr))->skew = skew;
}

uint32 hash_of_text(const char* text) {
  return hash_bytes(reinterpret_cast<const unsigned char*>(text), static_cast<int>(strlen(text)));
}

// Integers of all widths hash alike, as drivers often bind a wider type than the column's.
uint32 hash_of_value(Datum value, Oid type) {
  switch (type) {
    case INT2OID: return hash_bytes_uint32(DatumGetInt16(value));
    case INT4OID: return hash_bytes_uint32(DatumGetInt32(value));
    case INT8OID: return hash_bytes_uint32(static_cast<uint32>(DatumGetInt64(value)));
    default: return datum_image_hash(value, get_typbyval(type), get_typlen(type));
  }
}

}  // namespace pg
