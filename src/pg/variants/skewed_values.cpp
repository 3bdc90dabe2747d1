#include "pg/variants/skewed_values.h"

#include "pg/compat/permissions.h"
#include "pg/compat/query_tree.h"
#include "pg/support/attachment.h"
#include "pg/support/plain_column.h"
#include "pg/support/tree_walk.h"
#include "pg/variants/column_skew.h"

extern "C" {
#include "common/hashfn.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
}

namespace pg {
namespace {

// The parts of a skewed value. An array has no common values.
enum SkewedPart { source_part, common_part, rest_part, rows_part };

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
  if (!IsA(name, Const) || name->constisnull) return nullptr;
  char* setting = TextDatumGetCString(name->constvalue);
  return (GetConfigOptionFlags(setting, /*missing_ok=*/true) & GUC_SUPERUSER_ONLY) == 0 ? as_node(makeString(setting))
                                                                                        : nullptr;
}

struct TableColumn {
  const RangeTblEntry* table;
  AttrNumber attribute;
};

// The table column that an operand is, through any joins, and subqueries that are no barrier.
std::optional<TableColumn> origin_of(const Query* query, Node* operand) {
  check_stack_depth();
  const auto* var = as<Var>(IsA(operand, RelabelType) ? as_node(as<RelabelType>(operand)->arg) : operand);
  if (!IsA(var, Var) || var->varlevelsup != 0 || var->varattno <= 0) return std::nullopt;
  const RangeTblEntry* entry = rt_fetch(var->varno, query->rtable);
  if (entry->rtekind == RTE_RELATION) return TableColumn{entry, var->varattno};
  if (compat::is_group_entry(entry))
    return origin_of(query, nth<Node>(compat::group_expressions(entry), var->varattno - 1));
  const TargetEntry* output = entry->rtekind == RTE_SUBQUERY && !entry->security_barrier
                                  ? get_tle_by_resno(entry->subquery->targetList, var->varattno)
                                  : nullptr;
  return output != nullptr ? origin_of(entry->subquery, as_node(output->expr)) : std::nullopt;
}

// A user can see the classes of a statement, so they must tell no more of hidden rows than the server's estimates do.
bool may_tell_common_values(const TableColumn& column, const OpExpr* test) {
  return column.table->securityQuals == NIL || get_func_leakproof(get_opcode(test->opno));
}

// The skewed value for a source that is equated with the column. Null unless the column is skewed.
List* describe(Node* source, const TableColumn& column) {
  const ColumnSkew& skew = skew_of(column.table->relid, column.attribute, column.table->inh);
  const Span<CommonValue> common = IsA(source, String) ? skew.by_text : skew.by_value;
  if (common.empty()) return NIL;
  return list_make4(source, pack_node(common), makeInteger(skew.class_of_rest), makeInteger(skew.most_rows));
}

struct SkewedValueFinder {
  List** found;
  const Query* query;
  bool takes_constants;

  bool operator()(Node* node) const {
    if (node == nullptr || is_plain_column(node)) return false;
    if (IsA(node, Query))
      return walk_query(as<Query>(node), SkewedValueFinder{found, as<Query>(node), takes_constants},
                        QTW_IGNORE_JOINALIASES);
    if (IsA(node, ScalarArrayOpExpr)) {
      const List* operands = as<ScalarArrayOpExpr>(node)->args;
      Node* array = strip_implicit_coercions(nth<Node>(operands, 1));
      if (IsA(array, Param) && source_of(array) != nullptr && origin_of(query, nth<Node>(operands, 0)))
        add(list_make4(array, nullptr, makeInteger(0), makeInteger(0)));
    }
    const auto* test = as<OpExpr>(node);
    for (int side = 0; side < 2 && IsA(node, OpExpr) && list_length(test->args) == 2; ++side) {
      Node* operand = strip_implicit_coercions(nth<Node>(test->args, side));
      Node* source = takes_constants && IsA(operand, Const) ? operand : source_of(operand);
      const auto column = source != nullptr ? origin_of(query, nth<Node>(test->args, 1 - side)) : std::nullopt;
      if (column && get_oprrest(test->opno) == F_EQSEL && may_tell_common_values(*column, test))
        add(describe(source, *column));
    }
    return walk_children(node, *this);
  }

  // Of several columns for one source, the one whose largest value has the most rows decides.
  void add(List* skewed) const {
    if (skewed == NIL) return;
    for (List* known : each<List>(IsA(linitial(skewed), Const) ? NIL : *found)) {
      if (!equal(list_nth(known, source_part), list_nth(skewed, source_part))) continue;
      if (intVal(list_nth(known, rows_part)) >= intVal(list_nth(skewed, rows_part))) return;
      *found = list_delete_ptr(*found, known);
      break;
    }
    *found = lappend(*found, skewed);
  }
};

struct ForbiddenTableFinder {
  bool operator()(Node* node) const {
    if (node == nullptr || is_plain_column(node)) return false;
    if (!IsA(node, Query)) return walk_children(node, *this);
    for (RangeTblEntry* entry : each<RangeTblEntry>(as<Query>(node)->rtable)) {
      if (!compat::has_permissions(as<Query>(node), entry)) return true;
    }
    return walk_query(as<Query>(node), *this, QTW_IGNORE_JOINALIASES);
  }
};

// A statement may run although it names a table that its user may not read, as in a CTE that nothing uses.
List* skewed_values_of(Query* query, bool takes_constants) {
  List* found = NIL;
  SkewedValueFinder{&found, query, takes_constants}(as_node(query));
  return found == NIL || ForbiddenTableFinder{}(as_node(query)) ? NIL : found;
}

std::optional<uint32> current_hash(Node* source, ParamListInfo params) {
  if (IsA(source, String)) {
    const char* text = GetConfigOption(strVal(source), /*missing_ok=*/true, /*restrict_privileged=*/false);
    return text != nullptr ? std::optional(hash_of_text(text)) : std::nullopt;
  }
  const auto param = value_of(source, params);
  return param && !param->isnull ? std::optional(hash_of_value(param->value, param->ptype)) : std::nullopt;
}

int class_of_array(const Param* source, ParamListInfo params) {
  const auto param = value_of(as_node(source), params);
  if (!param || param->isnull) return 0;
  AnyArrayType* array = DatumGetAnyArrayP(param->value);
  return static_cast<int>(std::ceil(std::log10(std::max(1, ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array))))));
}

}  // namespace

List* find_skewed_values(Query* query) { return skewed_values_of(query, /*takes_constants=*/false); }

int size_class(const List* skewed, ParamListInfo params) {
  if (list_nth(skewed, common_part) == nullptr) return class_of_array(nth<Param>(skewed, source_part), params);
  const Span<CommonValue> common = packed_in<CommonValue>(nth<Node>(skewed, common_part));
  const auto hash = current_hash(nth<Node>(skewed, source_part), params);
  const auto found = hash ? std::ranges::find(common, *hash, &CommonValue::hash) : common.end();
  return found != common.end() ? found->size_class : intVal(list_nth(skewed, rest_part));
}

uint64 size_classes_digest(Query* query, ParamListInfo params) {
  const List* found = skewed_values_of(query, /*takes_constants=*/true);
  uint64 digest = 0;
  for (const List* skewed : each<List>(found)) digest = hash_combine64(digest, size_class(skewed, params));
  return digest;
}

std::optional<ParamExternData> value_of(const Node* source, ParamListInfo params) {
  if (IsA(source, Const))
    return ParamExternData{as<Const>(source)->constvalue, as<Const>(source)->constisnull, 0,
                           as<Const>(source)->consttype};
  const auto* param = as<Param>(source);
  if (!IsA(source, Param) || param->paramkind != PARAM_EXTERN || params == nullptr ||
      param->paramid > params->numParams)
    return std::nullopt;
  const ParamExternData found = peek_at_parameter(params, param->paramid);
  return found.ptype == param->paramtype ? std::optional(found) : std::nullopt;
}

ParamExternData peek_at_parameter(ParamListInfo params, int number) {
  ParamExternData room;
  return params->paramFetch != nullptr ? *params->paramFetch(params, number, /*speculative=*/true, &room)
                                       : params->params[number - 1];
}

void copy_for_estimates(const List* skewed, ParamListInfo params, ParamListInfo copies) {
  const auto* source = nth<Param>(skewed, source_part);
  const auto value = IsA(source, Param) ? value_of(as_node(source), params) : std::nullopt;
  if (value) copies->params[source->paramid - 1] = {value->value, value->isnull, /*pflags=*/0, value->ptype};
}

}  // namespace pg
