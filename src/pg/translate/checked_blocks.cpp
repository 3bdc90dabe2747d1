#include "pg/translate/checked_blocks.h"

#include "pg/support/tree_walk.h"

extern "C" {
#include "rewrite/rewriteManip.h"
}

namespace pg {
namespace {

struct SubqueryLister {
  List** found;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query)) *found = lappend(*found, node);
    return walk_children(node, *this);
  }
};

// Records the IN and EXISTS subqueries among a condition's conjuncts. The stock planner turns them into joins before it
// folds the rest of the WHERE, so their permissions are checked even if the WHERE folds to false.
void add_joined_subqueries(Statement& statement, Node* condition) {
  ir::check_interrupts();
  if (is_andclause(condition)) {
    for (Node* conjunct : each<Node>(as<BoolExpr>(condition)->args)) add_joined_subqueries(statement, conjunct);
  }
  if (is_notclause(condition)) condition = as_node(get_notclausearg(condition));
  if (condition == nullptr || !IsA(condition, SubLink)) return;
  const auto* link = as<SubLink>(condition);
  if (link->subLinkType == ANY_SUBLINK ||
      (link->subLinkType == EXISTS_SUBLINK && contain_vars_of_level(link->subselect, 1)))
    add_block(statement, as<Query>(link->subselect));
}

}  // namespace

void add_block(Statement& statement, const Query* query) {
  if (ir::contains(statement.blocks, query)) return;
  statement.blocks.push_back(query);
  if (query->hasSubLinks) add_joined_subqueries(statement, query->jointree->quals);
}

void add_block_and_its_from(Statement& statement, const Query* query) {
  ir::check_interrupts();
  add_block(statement, query);
  for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) {
    if (entry->rtekind == RTE_SUBQUERY) add_block_and_its_from(statement, entry->subquery);
  }
}

void add_policy_blocks(Statement& statement, List* conditions) {
  if (statement.translates_folded || !checkExprHasSubLink(as_node(conditions))) return;
  List* subqueries = NIL;
  SubqueryLister{&subqueries}(eval_const_expressions(statement.root, as_node(conditions)));
  for (const Query* query : each<Query>(subqueries)) add_block_and_its_from(statement, query);
}

}  // namespace pg
