#include "pg/entry/key_lookup.h"

extern "C" {
#include "access/htup_details.h"
#include "access/table.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

bool is_value(Node* node) {
  node = strip_implicit_coercions(node);
  return IsA(node, Const) || IsA(node, Param);
}

// Returns the attributes of relation `index` that the condition equates with a constant or a parameter.
Bitmapset* fixed_attributes(Node* condition, int index) {
  Bitmapset* fixed = nullptr;
  for (const Node* conjunct : each<Node>(make_ands_implicit(as<Expr>(condition)))) {
    if (!IsA(conjunct, OpExpr) || list_length(as<OpExpr>(conjunct)->args) != 2) continue;
    const OpExpr* test = as<OpExpr>(conjunct);
    for (const int side : {0, 1}) {
      Node* operand = nth<Node>(test->args, side);
      const auto* var = as<Var>(IsA(operand, RelabelType) ? as_node(as<RelabelType>(operand)->arg) : operand);
      if (IsA(var, Var) && var->varno == index && var->varattno > 0 && is_value(nth<Node>(test->args, 1 - side)) &&
          get_oprrest(test->opno) == F_EQSEL) {
        fixed = bms_add_member(fixed, var->varattno);
      }
    }
  }
  return fixed;
}

bool is_unique_on(Oid index, const Bitmapset* attributes) {
  HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
  if (tuple == nullptr) return false;
  const auto* form = as<FormData_pg_index>(GETSTRUCT(tuple));
  bool unique = form->indisunique && form->indisvalid && heap_attisnull(tuple, Anum_pg_index_indpred, nullptr);
  for (int i = 0; unique && i < form->indnkeyatts; ++i) unique = bms_is_member(form->indkey.values[i], attributes);
  ReleaseSysCache(tuple);
  return unique;
}

bool has_key_among(Oid table, const Bitmapset* attributes) {
  if (attributes == nullptr) return false;
  Relation relation = table_open(table, NoLock);
  const List* indexes = RelationGetIndexList(relation);
  table_close(relation, NoLock);
  for (int i = 0; i < list_length(indexes); ++i) {
    if (is_unique_on(list_nth_oid(indexes, i), attributes)) return true;
  }
  return false;
}

}  // namespace

bool reads_one_row(const Query* query) {
  const List* items = query->jointree->fromlist;
  if (query->hasSubLinks || query->cteList != NIL || query->setOperations != nullptr) return false;
  if (list_length(items) != 1 || !IsA(linitial(items), RangeTblRef)) return items == NIL;
  const int index = nth<RangeTblRef>(items, 0)->rtindex;
  const RangeTblEntry* entry = rt_fetch(index, query->rtable);
  return entry->rtekind == RTE_RELATION && has_key_among(entry->relid, fixed_attributes(query->jointree->quals, index));
}

bool is_join_from_one_row(const Query* query) {
  const List* items = query->jointree->fromlist;
  if (list_length(items) == 1 && IsA(linitial(items), JoinExpr))
    items = list_make2(nth<JoinExpr>(items, 0)->larg, nth<JoinExpr>(items, 0)->rarg);
  if (list_length(items) != 2) return false;
  bool has_one_row = false;
  for (const Node* item : each<Node>(items)) {
    if (!IsA(item, RangeTblRef)) return false;
    const int index = as<RangeTblRef>(item)->rtindex;
    const RangeTblEntry* entry = rt_fetch(index, query->rtable);
    if (entry->rtekind != RTE_RELATION) return false;
    has_one_row = has_one_row || has_key_among(entry->relid, fixed_attributes(query->jointree->quals, index));
  }
  return has_one_row;
}

}  // namespace pg
