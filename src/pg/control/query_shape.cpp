#include "pg/control/query_shape.h"

#include "pg/compat/query_id.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "common/hashfn.h"
}

namespace pg {
namespace {

Oid id_of_name(const char* name) {
  if (name == nullptr) return InvalidOid;
  return hash_bytes(reinterpret_cast<const unsigned char*>(name), static_cast<int>(strlen(name)));
}

// Whether the node is a constant or a placeholder, or a cast or an array of such values.
bool is_value(Node* node) {
  check_stack_depth();
  const auto all_values = [](const List* nodes) {
    for (Node* item : each<Node>(nodes)) {
      if (!is_value(item)) return false;
    }
    return true;
  };
  switch (nodeTag(node)) {
    case T_Const: return true;
    case T_Param: return as<Param>(node)->paramkind == PARAM_EXTERN;
    case T_ArrayExpr: return all_values(as<ArrayExpr>(node)->elements);
    case T_FuncExpr:
      return as<FuncExpr>(node)->funcformat == COERCE_EXPLICIT_CAST && all_values(as<FuncExpr>(node)->args);
    case T_RelabelType:
    case T_CoerceViaIO:
    case T_ArrayCoerceExpr:
    case T_CoerceToDomain:
      return !walk_children(node, [](Node* child) { return !IsA(child, CaseTestExpr) && !is_value(child); });
    default: return false;
  }
}

// Copies a query tree with every value replaced by the same constant. The copy is fit only for hashing. Operators and
// functions are identified by name, because the type of a value decides among overloads. Tables are too, because they
// may be dropped and created again.
struct Generalizer {
  Node* operator()(Node* node) const {
    if (node == nullptr) return nullptr;
    if (IsA(node, Query)) return as_node(query(as<Query>(node)));
    node = strip_implicit_coercions(node);
    if (is_value(node)) return as_node(makeBoolConst(false, true));
    node = map_children(node, *this);
    // Treat `x IN (a, b)` like `x = a`, because the parser turns an IN list of one value into a plain comparison.
    if (IsA(node, ScalarArrayOpExpr) && as<ScalarArrayOpExpr>(node)->useOr) {
      const auto* list = as<ScalarArrayOpExpr>(node);
      node = as_node(make_opclause(list->opno, BOOLOID, false, nth<Expr>(list->args, 0), nth<Expr>(list->args, 1),
                                   InvalidOid, InvalidOid));
    }
    switch (nodeTag(node)) {
      case T_OpExpr:
      case T_DistinctExpr:
      case T_NullIfExpr: rename(as<OpExpr>(node)->opno, get_opname); break;
      case T_ScalarArrayOpExpr: rename(as<ScalarArrayOpExpr>(node)->opno, get_opname); break;
      case T_FuncExpr: rename(as<FuncExpr>(node)->funcid, get_func_name); break;
      case T_Aggref: rename(as<Aggref>(node)->aggfnoid, get_func_name); break;
      case T_WindowFunc: rename(as<WindowFunc>(node)->winfnoid, get_func_name); break;
      default: break;
    }
    return node;
  }

  Query* query(Query* original) const {
    Query* copy = query_tree_mutator(original, (callback_for<compat::MutatorCallback, Generalizer>()),
                                     const_cast<Generalizer*>(this), 0);
    for (RangeTblEntry* entry : each<RangeTblEntry>(copy->rtable)) {
      if (!OidIsValid(entry->relid)) continue;
      const char* name =
          psprintf("%s.%s", get_namespace_name_or_temp(get_rel_namespace(entry->relid)), get_rel_name(entry->relid));
      entry->relid = id_of_name(name);
      entry->eref = makeAlias(name, NIL);  // 18 hashes the alias instead of the Oid.
    }
    return copy;
  }

  static void rename(Oid& id, char* (*name_of)(Oid)) { id = id_of_name(name_of(id)); }
};

// Copies sort or group clauses, and appends their expressions to `kept` under new numbers.
List* with_own_entries(const List* clauses, List* entries, List*& kept) {
  List* copies = NIL;
  for (SortGroupClause* clause : each<SortGroupClause>(clauses)) {
    const auto number = static_cast<AttrNumber>(list_length(kept) + 1);
    TargetEntry* entry = makeTargetEntry(get_sortgroupclause_tle(clause, entries)->expr, number, nullptr, false);
    SortGroupClause* copy = flat_copy(clause);
    copy->tleSortGroupRef = entry->ressortgroupref = number;
    kept = lappend(kept, entry);
    copies = lappend(copies, copy);
  }
  return copies;
}

// A copy of a SELECT whose select list has only what it sorts and groups by. A plain DISTINCT keeps no keys, as those
// are the select list.
Query* without_select_list(const Query* query) {
  Query* copy = flat_copy(query);
  copy->targetList = copy->windowClause = NIL;
  copy->sortClause = with_own_entries(query->sortClause, query->targetList, copy->targetList);
  copy->groupClause = with_own_entries(query->groupClause, query->targetList, copy->targetList);
  if (query->hasDistinctOn) {
    copy->distinctClause = with_own_entries(query->distinctClause, query->targetList, copy->targetList);
  } else if (query->distinctClause != NIL) {
    copy->distinctClause = list_make1(makeNode(SortGroupClause));
  }
  return copy;
}

}  // namespace

void with_query_ids(FunctionRef<void()> work) {
  const int setting = std::exchange(compute_query_id, COMPUTE_QUERY_ID_ON);
  PG_TRY();
  { work(); }
  PG_FINALLY();
  { compute_query_id = setting; }
  PG_END_TRY();
}

int64 query_shape(const Query* query) {
  Query* general = Generalizer().query(const_cast<Query*>(query));
  with_query_ids([&] { compat::jumble_query(general); });
  return static_cast<int64>(general->queryId);
}

Query* loosened(const Query* query) {
  Query* loose = query->commandType == CMD_SELECT ? without_select_list(query) : flat_copy(query);
  loose->returningList = NIL;
  loose->limitOffset = nullptr;
  if (loose->limitCount == nullptr) loose->limitOption = LIMIT_OPTION_COUNT;
  return loose;
}

int64 table_digest(const Query* query) {
  uint64 digest = query->commandType;
  for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) {
    if (entry->rtekind == RTE_RELATION) digest = hash_combine64(digest, id_of_name(get_rel_name(entry->relid)));
  }
  return static_cast<int64>(digest);
}

}  // namespace pg
