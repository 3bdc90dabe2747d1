#include "pg/catalog/exposure.h"

#include "pg/compat/relations.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/table.h"
#include "rewrite/rewriteManip.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

struct ColumnFinder {
  bool operator()(Node* node) const {
    return node != nullptr && (IsA(node, Var) || IsA(node, CaseTestExpr) || walk_children(node, *this));
  }
};

// The value that a column is compared with, if the node is such a comparison. The server evaluates that value to
// estimate the condition, so whatever its calls could do has happened before the statement starts.
Node* estimated_operand(Node* node) {
  if (!IsA(node, OpExpr) || list_length(as<OpExpr>(node)->args) != 2 || get_oprrest(as<OpExpr>(node)->opno) != F_EQSEL)
    return nullptr;
  for (const int side : {0, 1}) {
    Node* value = nth<Node>(as<OpExpr>(node)->args, side);
    if (IsA(strip_implicit_coercions(nth<Node>(as<OpExpr>(node)->args, 1 - side)), Var) && !varies_by_row(value) &&
        !checkExprHasSubLink(value))
      return value;
  }
  return nullptr;
}

// Whether the node does nothing that could fail, apart from calling functions. An unknown kind might.
bool is_harmless_kind(Node* node) {
  if (IsA(node, SubLink))
    return ir::contains(Span<SubLinkType>{EXISTS_SUBLINK, ANY_SUBLINK, ALL_SUBLINK}, as<SubLink>(node)->subLinkType);
  if (IsA(node, ArrayExpr)) return !as<ArrayExpr>(node)->multidims;
  constexpr NodeTag kinds[] = {T_Var,
                               T_Const,
                               T_Param,
                               T_List,
                               T_FuncExpr,
                               T_OpExpr,
                               T_DistinctExpr,
                               T_NullIfExpr,
                               T_ScalarArrayOpExpr,
                               T_RowCompareExpr,
                               T_Aggref,
                               T_CoerceViaIO,
                               T_BoolExpr,
                               T_NullTest,
                               T_BooleanTest,
                               T_RelabelType,
                               T_CollateExpr,
                               T_CoalesceExpr,
                               T_CaseExpr,
                               T_CaseWhen,
                               T_CaseTestExpr,
                               T_RowExpr,
                               T_FieldSelect,
                               T_SQLValueFunction,
                               T_TargetEntry,
                               T_FromExpr,
                               T_JoinExpr,
                               T_RangeTblRef,
                               T_RangeTblFunction,
                               T_SetOperationStmt,
                               T_SortGroupClause,
                               T_CommonTableExpr};
  return ir::contains(Span<NodeTag>(kinds), nodeTag(node));
}

// Whether reading a row of the table computes values, which could fail.
bool computes_columns(const RangeTblEntry* entry) {
  if (entry->rtekind != RTE_RELATION) return false;
  Relation table = table_open(entry->relid, NoLock);
  const bool has_virtual_columns = compat::has_virtual_columns(table);
  table_close(table, NoLock);
  return has_virtual_columns || entry->relkind == RELKIND_FOREIGN_TABLE;
}

struct ExposureFinder {
  Exposure& found;
  const Node* exempt = nullptr;

  bool operator()(Node* node) const {
    if (node == nullptr || node == exempt) return false;
    if (IsA(node, Query)) {
      auto* query = as<Query>(node);
      if (query->limitCount != nullptr || query->limitOffset != nullptr) found = std::max(found, Exposure::own_calls);
      for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) {
        if (computes_columns(entry)) found = Exposure::rows;
      }
      return walk_query(query, *this, QTW_IGNORE_JOINALIASES);
    }
    const auto may_fail = [](Oid function, void*) noexcept { return !is_harmless(function); };
    if (check_functions_in_node(node, may_fail, nullptr) || !is_harmless_kind(node))
      found = std::max(found, varies_by_row(node) ? Exposure::rows : Exposure::own_calls);
    return walk_children(node, ExposureFinder{found, estimated_operand(node)});
  }
};

}  // namespace

Exposure exposure_of(Node* node) {
  Exposure found = Exposure::none;
  ExposureFinder{found}(node);
  return found;
}

// The built-in comparisons of enums and numerics are not marked leakproof, but cannot fail either.
bool is_harmless(Oid function) {
  return get_func_leakproof(function) ||
         ir::contains(Span<Oid>{F_ENUM_EQ, F_ENUM_NE, F_NUMERIC_EQ, F_NUMERIC_NE, F_NUMERIC_LT, F_NUMERIC_LE,
                                F_NUMERIC_GT, F_NUMERIC_GE, F_NOW},
                      function);
}

bool varies_by_row(Node* node) { return ColumnFinder{}(node) || contain_vars_of_level(node, 0); }

}  // namespace pg
