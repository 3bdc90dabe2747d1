#include "pg/control/portable_shape.h"

#include "pg/compat/merge.h"
#include "pg/compat/query_tree.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "catalog/pg_class.h"
#include "common/hashfn.h"
}

namespace pg {
namespace {

// The number of earlier entries that are of the same kind and, for a relation, of the same one. Unlike the entry's
// position, it does not depend on the entries that the server adds.
int occurrence(const List* entries, int position) {
  const RangeTblEntry* own = rt_fetch(position, entries);
  int count = 0;
  for (int i = 1; i < position; ++i) {
    const RangeTblEntry* other = rt_fetch(i, entries);
    if (other->rtekind == own->rtekind && (own->rtekind != RTE_RELATION || other->relid == own->relid)) ++count;
  }
  return count;
}

// Hashes a sequence of words. The hashes are stored, so neither the words nor their order may change. A restore parses
// a view's definition anew, which may spell out its casts, flatten an AND within an AND, and join a sign to its number.
// So none of those adds a word.
class Words {
 public:
  uint64 hash = 0;

  void add_query(const Query* query) {
    check_stack_depth();
    List* const outer = std::exchange(blocks_, lcons(const_cast<Query*>(query), list_copy(blocks_)));
    add("query", query->commandType);
    if (query->resultRelation != 0) add(get_rel_name(rt_fetch(query->resultRelation, query->rtable)->relid));
    for (const CommonTableExpr* cte : each<CommonTableExpr>(query->cteList)) add_tree(cte->ctequery);
    for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) add_entry(entry);
    add_tree(query->jointree);
    add_tree(compat::merge_match_test(query));  // Before 17 it ends the join tree.
    add_tree(query->setOperations);
    add_outputs(query->targetList, query->commandType);
    for (const MergeAction* action : each<MergeAction>(query->mergeActionList)) {
      add("when", action->commandType);
      add_tree(action->qual);
      add_outputs(action->targetList, action->commandType);
    }
    add_keys("group", query->groupClause);
    add_grouping_sets(query->groupingSets);
    add_clause("having", query->havingQual);
    for (const WindowClause* window : each<WindowClause>(query->windowClause)) {
      add_keys("partition", window->partitionClause);
      add_keys("window order", window->orderClause);
    }
    if (query->distinctClause != NIL) add("distinct");
    if (query->hasDistinctOn) add_keys("on", query->distinctClause);
    add_keys("order", query->sortClause);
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
    if (entry->rtekind == RTE_CTE) add(entry->ctename);
    if (entry->rtekind == RTE_FUNCTION) add_clause("function", entry->functions);
  }

  // Keys refer to the outputs by number, so that no expression is walked twice.
  void add_outputs(const List* outputs, CmdType command) {
    for (const TargetEntry* entry : each<TargetEntry>(outputs)) {
      if (entry->resjunk && entry->ressortgroupref == 0) continue;
      const char* word = entry->resjunk ? "key" : command == CMD_SELECT ? "output" : entry->resname;
      add(word, static_cast<int>(entry->ressortgroupref));
      add_tree(entry->expr);
    }
  }

  void add_keys(const char* clause, const List* keys) {
    for (const SortGroupClause* key : each<SortGroupClause>(keys)) {
      add(clause, static_cast<int>(key->tleSortGroupRef));
      add(get_opname(key->sortop), static_cast<int>(key->nulls_first));
    }
  }

  void add_grouping_sets(const List* sets) {
    check_stack_depth();
    for (const GroupingSet* set : each<GroupingSet>(sets)) {
      add("grouping set", set->kind);
      if (set->kind != GROUPING_SET_SIMPLE) {
        add_grouping_sets(set->content);
        continue;
      }
      for (int i = 0; i < list_length(set->content); ++i) add("member", list_nth_int(set->content, i));
    }
  }

  void add_clause(const char* clause, const void* tree) {
    if (tree == nullptr) return;
    add(clause);
    add_tree(tree);
  }

  // A column of a join or a grouping counts as the expression that it stands for, as versions differ in which they use.
  void add_column(const Var* var) {
    List* const blocks = list_copy_tail(blocks_, static_cast<int>(var->varlevelsup));
    const List* entries = nth<Query>(blocks, 0)->rtable;
    const RangeTblEntry* entry = rt_fetch(var->varno, entries);
    const List* meanings = entry->rtekind == RTE_JOIN ? entry->joinaliasvars : compat::group_expressions(entry);
    if (meanings != NIL && var->varattno > 0) {
      List* const inner = std::exchange(blocks_, blocks);
      add_tree(nth<Node>(meanings, var->varattno - 1));
      blocks_ = inner;
      return;
    }
    add("column", list_length(blocks));
    add(entry->rtekind == RTE_RELATION ? get_rel_name(entry->relid) : "other", occurrence(entries, var->varno));
    if (entry->rtekind == RTE_RELATION) {
      add(get_attname(entry->relid, var->varattno, /*missing_ok=*/true));
    } else if (entry->rtekind == RTE_FUNCTION && var->varattno > 0) {
      add(strVal(nth<Node>(entry->eref->colnames, var->varattno - 1)));  // Its type may have dropped columns.
    } else {
      add("number", var->varattno);
    }
  }

  void add_connective(const BoolExpr* connective, const BoolExpr* parent = nullptr) {
    check_stack_depth();
    const bool needs_parentheses = parent != nullptr && parent->boolop != connective->boolop;
    if (needs_parentheses) add("(");
    if (connective->boolop == NOT_EXPR) add("not");
    for (int i = 0; i < list_length(connective->args); ++i) {
      if (i > 0) add(connective->boolop == OR_EXPR ? "or" : "and");
      const Node* operand = nth<Node>(connective->args, i);
      IsA(operand, BoolExpr) ? add_connective(as<BoolExpr>(operand), connective) : add_tree(operand);
    }
    if (needs_parentheses) add(")");
  }

  void add_operator(const OpExpr* call) {
    const bool is_sign = list_length(call->args) == 1 && IsA(nth<Node>(call->args, 0), Const);
    if (!is_sign) add(get_opname(call->opno));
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
      case T_OpExpr: add_operator(as<OpExpr>(node)); break;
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
