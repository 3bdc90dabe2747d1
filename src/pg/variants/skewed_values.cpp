#include "pg/variants/skewed_values.h"

#include <numeric>

#include "pg/compat/query_tree.h"
#include "pg/support/attachment.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_statistic.h"
#include "common/hashfn.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// Any plan is quick for fewer rows than this, so they make one class.
constexpr double fewest_notable_rows = 100;

// The parts of a skewed value. An array has no common values.
enum SkewedPart { source_part, common_part, rest_part, rows_part };

// A common value is known by a hash, so that finding it calls no operator. A collision costs only speed.
struct CommonValue {
  uint32 hash;
  int size_class;
};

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

// The Param, or the name of the setting, from which an operand takes its value. Null for any other operand.
Node* source_of(Node* operand) {
  operand = strip_implicit_coercions(operand);
  if (IsA(operand, RelabelType)) return source_of(as_node(as<RelabelType>(operand)->arg));
  if (IsA(operand, Param)) return as<Param>(operand)->paramkind == PARAM_EXTERN ? operand : nullptr;
  if (IsA(operand, CoerceViaIO)) operand = as_node(as<CoerceViaIO>(operand)->arg);
  if (IsA(operand, NullIfExpr)) operand = nth<Node>(as<NullIfExpr>(operand)->args, 0);
  const auto* call = as<FuncExpr>(operand);
  if (!IsA(operand, FuncExpr) ||
      (call->funcid != F_CURRENT_SETTING_TEXT && call->funcid != F_CURRENT_SETTING_TEXT_BOOL))
    return nullptr;
  const auto* name = nth<Const>(call->args, 0);
  return IsA(name, Const) && !name->constisnull ? as_node(makeString(TextDatumGetCString(name->constvalue))) : nullptr;
}

struct TableColumn {
  const RangeTblEntry* table;
  AttrNumber attribute;
};

// The table column that an operand is, through any subqueries and joins.
std::optional<TableColumn> origin_of(const Query* query, Node* operand) {
  check_stack_depth();
  const auto* var = as<Var>(IsA(operand, RelabelType) ? as_node(as<RelabelType>(operand)->arg) : operand);
  if (!IsA(var, Var) || var->varlevelsup != 0 || var->varattno <= 0) return std::nullopt;
  const RangeTblEntry* entry = rt_fetch(var->varno, query->rtable);
  if (entry->rtekind == RTE_RELATION) return TableColumn{entry, var->varattno};
  if (compat::is_group_entry(entry))
    return origin_of(query, nth<Node>(compat::group_expressions(entry), var->varattno - 1));
  const TargetEntry* output =
      entry->rtekind == RTE_SUBQUERY ? get_tle_by_resno(entry->subquery->targetList, var->varattno) : nullptr;
  return output != nullptr ? origin_of(entry->subquery, as_node(output->expr)) : std::nullopt;
}

// The skewed value for a source that is equated with the column. Null unless the column is skewed.
List* describe(Node* source, const TableColumn& column) {
  HeapTuple relation = SearchSysCache1(RELOID, ObjectIdGetDatum(column.table->relid));
  if (relation == nullptr) return NIL;
  const double rows = as<FormData_pg_class>(GETSTRUCT(relation))->reltuples;
  const bool with_children = column.table->inh && as<FormData_pg_class>(GETSTRUCT(relation))->relhassubclass;
  ReleaseSysCache(relation);
  HeapTuple statistics = SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(column.table->relid),
                                         Int16GetDatum(column.attribute), BoolGetDatum(with_children));
  if (statistics == nullptr) return NIL;
  const FormData_pg_statistic stored = *as<FormData_pg_statistic>(GETSTRUCT(statistics));
  AttStatsSlot slot;
  const bool has_common =
      get_attstatsslot(&slot, statistics, STATISTIC_KIND_MCV, InvalidOid, ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS);
  ReleaseSysCache(statistics);
  if (!has_common) return NIL;

  const double largest = slot.numbers[0] * rows;
  const auto class_of = [&](double fraction) {
    return static_cast<int>(std::log10(std::max(1.0, largest / std::max(fewest_notable_rows, fraction * rows))));
  };
  const double distinct = stored.stadistinct < 0 ? -stored.stadistinct * rows : stored.stadistinct;
  const double rest = 1 - stored.stanullfrac - std::accumulate(slot.numbers, slot.numbers + slot.nnumbers, 0.0);
  const int class_of_rest = class_of(rest / std::max(1.0, distinct - slot.nvalues));
  // A setting is text, and is compared with the values' text. Only a built-in type's output function is called.
  Oid output = InvalidOid;
  bool is_varlena = false;
  getTypeOutputInfo(slot.valuetype, &output, &is_varlena);
  const bool is_setting = IsA(source, String);
  List* skewed = NIL;
  if (class_of_rest > 0 && (!is_setting || output < FirstGenbkiObjectId)) {
    auto* common = new_array<CommonValue>(slot.nvalues);
    for (int i = 0; i < slot.nvalues; ++i) {
      common[i] = {is_setting ? hash_of_text(OidOutputFunctionCall(output, slot.values[i]))
                              : hash_of_value(slot.values[i], slot.valuetype),
                   class_of(slot.numbers[i])};
    }
    skewed = list_make4(source, pack_node(Span<CommonValue>(common, slot.nvalues)), makeInteger(class_of_rest),
                        makeInteger(static_cast<int>(std::min<double>(largest, PG_INT32_MAX))));
  }
  free_attstatsslot(&slot);
  return skewed;
}

struct SkewedValueFinder {
  List** found;
  const Query* query;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query))
      return walk_query(as<Query>(node), SkewedValueFinder{found, as<Query>(node)}, QTW_IGNORE_JOINALIASES);
    if (IsA(node, ScalarArrayOpExpr)) {
      const List* operands = as<ScalarArrayOpExpr>(node)->args;
      Node* array = strip_implicit_coercions(nth<Node>(operands, 1));
      if (IsA(array, Param) && source_of(array) != nullptr && origin_of(query, nth<Node>(operands, 0)))
        add(list_make4(array, nullptr, makeInteger(0), makeInteger(0)));
    }
    const auto* test = as<OpExpr>(node);
    for (int side = 0; side < 2 && IsA(node, OpExpr) && list_length(test->args) == 2; ++side) {
      Node* source = source_of(nth<Node>(test->args, side));
      const auto column = source != nullptr ? origin_of(query, nth<Node>(test->args, 1 - side)) : std::nullopt;
      if (column && get_oprrest(test->opno) == F_EQSEL) add(describe(source, *column));
    }
    return walk_children(node, *this);
  }

  // Of several columns for one source, the one whose largest value has the most rows decides.
  void add(List* skewed) const {
    if (skewed == NIL) return;
    for (List* known : each<List>(*found)) {
      if (!equal(list_nth(known, source_part), list_nth(skewed, source_part))) continue;
      if (intVal(list_nth(known, rows_part)) >= intVal(list_nth(skewed, rows_part))) return;
      *found = list_delete_ptr(*found, known);
      break;
    }
    *found = lappend(*found, skewed);
  }
};

// The parameter's value, or nothing if the caller cannot supply it without an error.
std::optional<ParamExternData> fetch_parameter(ParamListInfo params, const Param* param) {
  if (param->paramid > params->numParams) return std::nullopt;
  ParamExternData room;
  const ParamExternData* found = params->paramFetch != nullptr
                                     ? params->paramFetch(params, param->paramid, /*speculative=*/true, &room)
                                     : &params->params[param->paramid - 1];
  return found->ptype == param->paramtype ? std::optional(*found) : std::nullopt;
}

std::optional<uint32> current_hash(Node* source, ParamListInfo params) {
  if (IsA(source, String)) {
    const char* text = GetConfigOption(strVal(source), /*missing_ok=*/true, /*restrict_privileged=*/false);
    return text != nullptr ? std::optional(hash_of_text(text)) : std::nullopt;
  }
  const auto param = fetch_parameter(params, as<Param>(source));
  return param && !param->isnull ? std::optional(hash_of_value(param->value, param->ptype)) : std::nullopt;
}

int class_of_array(const Param* source, ParamListInfo params) {
  const auto param = fetch_parameter(params, source);
  if (!param || param->isnull) return 0;
  AnyArrayType* array = DatumGetAnyArrayP(param->value);
  return static_cast<int>(std::ceil(std::log10(std::max(1, ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array))))));
}

}  // namespace

List* find_skewed_values(Query* query) {
  List* found = NIL;
  SkewedValueFinder{&found, query}(as_node(query));
  return found;
}

int size_class(const List* skewed, ParamListInfo params) {
  if (list_nth(skewed, common_part) == nullptr) return class_of_array(nth<Param>(skewed, source_part), params);
  const Span<CommonValue> common = packed_in<CommonValue>(nth<Node>(skewed, common_part));
  const auto hash = current_hash(nth<Node>(skewed, source_part), params);
  const auto found = hash ? std::ranges::find(common, *hash, &CommonValue::hash) : common.end();
  return found != common.end() ? found->size_class : intVal(list_nth(skewed, rest_part));
}

void copy_for_estimates(const List* skewed, ParamListInfo params, ParamListInfo copies) {
  const auto* source = nth<Param>(skewed, source_part);
  const auto value = IsA(source, Param) ? fetch_parameter(params, source) : std::nullopt;
  if (value) copies->params[source->paramid - 1] = {value->value, value->isnull, /*pflags=*/0, value->ptype};
}

}  // namespace pg
