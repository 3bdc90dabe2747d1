#include "pg/control/portable_shape.h"

#include "pg/compat/query_tree.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "catalog/pg_class.h"
#include "common/hashfn.h"
}

namespace pg {
namespace {

// Hashes a sequence of words. The hashes are stored, so neither the words nor their order may change. A restore parses
// a view's definition anew, which may flatten its ANDs and ORs and spell out its casts, so nesting adds no word.
class Words {
 public:
  uint64 hash = 0;

  void add_query(const Query* query) {
    check_stack_depth();
    List* const outer = std::exchange(blocks_, lcons(const_cast<Query*>(query), list_copy(blocks_)));
    add("query", query->commandType);
    for (const CommonTableExpr* cte : each<CommonTableExpr>(query->cteList)) add_tree(cte->ctequery);
    for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) add_entry(entry);
    add_tree(query->jointree);
    add_tree(query->setOperations);
    add_outputs(query);
    add_keys("group", query->groupClause, query);
    add_clause("having", query->havingQual);
    for (const WindowClause* window : each<WindowClause>(query->windowClause)) {
      add_keys("partition", window->partitionClause, query);
      add_keys("window order", window->orderClause, query);
    }
    if (query->distinctClause != NIL) add("distinct");
    if (query->hasDistinctOn) add_keys("on", query->distinctClause, query);
    add_keys("order", query->sortClause, query);
    add_clause("limit", query->limitCount);
    add_clause("offset", query->limitOffset);
    add_clause("conflict", query->onConflict);
    add_clause("returning", query->returningList);
    if (query->rowMarks != NIL) add("lock");
    blocks_ = outer;
  }

 private:
  void add(const char* word, int variant = 0) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(word != nullptr ? word : "");
    hash = hash_bytes_extended(bytes, word != nullptr ? static_cast<int>(strlen(word)) : 0, hash + variant);
  }

  // The rewriter of 15 leaves entries for a view beside its subquery.
  void add_entry(const RangeTblEntry* entry) {
    if (entry->rtekind == RTE_RELATION && entry->relkind != RELKIND_VIEW) {
      add(get_namespace_name_or_temp(get_rel_namespace(entry->relid)));
      add(get_rel_name(entry->relid));
    }
    if (entry->rtekind == RTE_SUBQUERY) add_query(entry->subquery);
    if (entry->rtekind == RTE_FUNCTION) add_clause("function", entry->functions);
  }

  void add_outputs(const Query* query) {
    for (const TargetEntry* entry : each<TargetEntry>(query->targetList)) {
      if (entry->resjunk) continue;
      add(query->commandType == CMD_SELECT ? "output" : entry->resname);
      add_tree(entry->expr);
    }
  }

  void add_keys(const char* clause, const List* keys, const Query* query) {
    for (SortGroupClause* key : each<SortGroupClause>(keys)) {
      add(clause, static_cast<int>(key->nulls_first));
      add(get_opname(key->sortop));
      add_tree(get_sortgroupclause_expr(key, query->targetList));
    }
  }

  void add_clause(const char* clause, const void* tree) {
    if (tree == nullptr) return;
    add(clause);
    add_tree(tree);
  }

  void add_column(const Var* var) {
    List* const blocks = list_copy_tail(blocks_, static_cast<int>(var->varlevelsup));
    const RangeTblEntry* entry = rt_fetch(var->varno, nth<Query>(blocks, 0)->rtable);
    if (compat::is_group_entry(entry)) {
      List* const inner = std::exchange(blocks_, blocks);
      add_tree(nth<Node>(compat::group_expressions(entry), var->varattno - 1));
      blocks_ = inner;
    } else if (entry->rtekind == RTE_RELATION) {
      add(get_rel_name(entry->relid));
      add(get_attname(entry->relid, var->varattno, /*missing_ok=*/true));
    } else {
      add("column", entry->rtekind == RTE_SUBQUERY || entry->rtekind == RTE_CTE ? var->varattno : 0);
    }
  }

  void add_connective(const BoolExpr* connective) {
    if (connective->boolop == NOT_EXPR) add("not");
    for (int i = 0; i < list_length(connective->args); ++i) {
      if (i > 0) add(connective->boolop == OR_EXPR ? "or" : "and");
      add_tree(nth<Node>(connective->args, i));
    }
  }

  void add_function(const FuncExpr* call) {
    const bool is_cast = call->funcformat == COERCE_IMPLICIT_CAST || call->funcformat == COERCE_EXPLICIT_CAST;
    if (!is_cast) add(get_func_name(call->funcid));
  }

  void add_tree(const void* tree) {
    if (tree == nullptr) return;
    check_stack_depth();
    Node* node = as_node(tree);
    switch (nodeTag(node)) {
      case T_Query: return add_query(as<Query>(node));
      case T_Var: return add_column(as<Var>(node));
      case T_BoolExpr: return add_connective(as<BoolExpr>(node));
      case T_FuncExpr: add_function(as<FuncExpr>(node)); break;
      case T_OpExpr: add(get_opname(as<OpExpr>(node)->opno)); break;
      case T_ScalarArrayOpExpr: add(get_opname(as<ScalarArrayOpExpr>(node)->opno)); break;
      case T_Aggref:
        add(get_func_name(as<Aggref>(node)->aggfnoid), static_cast<int>(as<Aggref>(node)->aggdistinct != NIL));
        break;
      case T_WindowFunc: add(get_func_name(as<WindowFunc>(node)->winfnoid)); break;
      case T_NullTest: add("null", as<NullTest>(node)->nulltesttype); break;
      case T_BooleanTest: add("is", as<BooleanTest>(node)->booltesttype); break;
      case T_DistinctExpr: add("distinct from"); break;
      case T_CoalesceExpr: add("coalesce"); break;
      case T_CaseExpr: add("case"); break;
      case T_SubLink: add("subquery", as<SubLink>(node)->subLinkType); break;
      case T_JoinExpr: add("join", as<JoinExpr>(node)->jointype); break;
      case T_SetOperationStmt:
        add(as<SetOperationStmt>(node)->all ? "set all" : "set", as<SetOperationStmt>(node)->op);
        break;
      default: break;
    }
    walk_children(node, [this](Node* child) {
      add_tree(child);
      return false;
    });
  }

  List* blocks_ = NIL;  // The query that is being hashed, and then those that enclose it.
};

}  // namespace

int64 portable_shape(const Query* query) {
  Words words;
  words.add_query(query);
  return static_cast<int64>(words.hash);
}

}  // namespace pg
