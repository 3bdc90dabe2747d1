#include "pg/entry/hidden_conditions.h"

#include "pg/support/tree_walk.h"

extern "C" {
#include "access/htup_details.h"
#include "access/table.h"
#include "utils/rel.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// Whether the attribute is a key of an index of the table. That of a parent may be one of a child, or a partition key.
bool may_be_key(Oid table, AttrNumber attribute) {
  Relation relation = table_open(table, NoLock);
  bool is_key = relation->rd_rel->relhassubclass;
  const List* indexes = RelationGetIndexList(relation);
  table_close(relation, NoLock);
  for (int i = 0; !is_key && i < list_length(indexes); ++i) {
    HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(list_nth_oid(indexes, i)));
    if (tuple == nullptr) continue;
    const auto* index = as<FormData_pg_index>(GETSTRUCT(tuple));
    is_key = ir::contains(Span<AttrNumber>(index->indkey.values, index->indnkeyatts), attribute);
    ReleaseSysCache(tuple);
  }
  return is_key;
}

bool is_conditional(const Node* node) {
  return IsA(node, CoalesceExpr) || IsA(node, CaseExpr) || IsA(node, NullIfExpr) || IsA(node, MinMaxExpr);
}

// The monotone functions that we know take and return only these types.
bool is_number_or_time(Oid type) {
  return ir::contains(
      Span<Oid>{INT2OID, INT4OID, INT8OID, NUMERICOID, FLOAT8OID, DATEOID, TIMESTAMPOID, TIMESTAMPTZOID, INTERVALOID},
      type);
}

// Finds an indexed column that an operand of a test hides, through the outputs of views too.
struct HiddenKeyFinder {
  const Query* query;
  bool is_hidden = false;     // A call stands between the test and this node.
  bool is_in_branch = false;  // One of those is a conditional, whose parts may hold any test.

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Var)) return as<Var>(node)->varlevelsup == 0 && in_column(as<Var>(node));
    if (is_conditional(node)) return walk_children(node, HiddenKeyFinder{query, true, true});
    if (is_in_branch || IsA(node, RelabelType) || IsA(node, ArrayCoerceExpr) || IsA(node, List))
      return walk_children(node, *this);
    return (IsA(node, FuncExpr) || IsA(node, OpExpr)) && is_number_or_time(exprType(node)) &&
           walk_children(node, HiddenKeyFinder{query, true});
  }

  bool in_column(const Var* var) const {
    check_stack_depth();
    const RangeTblEntry* entry = rt_fetch(var->varno, query->rtable);
    if (var->varattno <= 0) return false;
    if (entry->rtekind == RTE_RELATION) return is_hidden && may_be_key(entry->relid, var->varattno);
    if (entry->rtekind == RTE_JOIN) return (*this)(nth<Node>(entry->joinaliasvars, var->varattno - 1));
    const TargetEntry* output =
        entry->rtekind == RTE_SUBQUERY ? get_tle_by_resno(entry->subquery->targetList, var->varattno) : nullptr;
    return output != nullptr && HiddenKeyFinder{entry->subquery, is_hidden, is_in_branch}(as_node(output->expr));
  }
};

// For a node of the join tree, or of a condition in it.
struct HiddenConditionFinder {
  const Query* query;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    const HiddenKeyFinder in_operand{query};
    switch (nodeTag(node)) {
      case T_List:
      case T_FromExpr:
      case T_JoinExpr: return walk_children(node, *this);
      case T_BoolExpr: return is_orclause(node) || walk_children(node, *this);
      case T_OpExpr:
      case T_NullTest:
      case T_BooleanTest: return walk_children(node, in_operand);
      case T_ScalarArrayOpExpr: {
        const List* operands = as<ScalarArrayOpExpr>(node)->args;
        return in_operand(nth<Node>(operands, 0)) || HiddenKeyFinder{query, true}(nth<Node>(operands, 1));
      }
      default: return is_conditional(node) && in_operand(node);
    }
  }
};

}  // namespace

bool may_hide_index_condition(const Query* query) { return HiddenConditionFinder{query}(as_node(query->jointree)); }

}  // namespace pg
