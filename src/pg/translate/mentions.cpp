// Scope::find_mentions (scope.h): finds the columns that a block reads from each item of its FROM, so that only those
// get column ids and are translated.
#include "pg/compat/query_tree.h"
#include "pg/support/tree_walk.h"
#include "pg/translate/scope.h"

namespace pg {
namespace {

List* all_columns(RangeTblEntry* entry, int index) {
  if (entry->rtekind == RTE_JOIN) {
    List* vars = NIL;
    // Build the join's own Vars here, because expandRTE would return the Vars of its inputs instead.
    for (int i = 0; i < list_length(entry->joinaliasvars); ++i) {
      if (list_nth(entry->joinaliasvars, i) != nullptr)
        vars = lappend(vars, makeVar(index, static_cast<AttrNumber>(i + 1), InvalidOid, -1, InvalidOid, 0));
    }
    return vars;
  }
  return compat::column_vars(entry, index);
}

struct MentionFinder {
  const Query* query;
  List** mentions;  // The Vars found so far, indexed by range-table position.
  Index depth = 0;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query))
      return walk_query(as<Query>(node), MentionFinder{query, mentions, depth + 1}, QTW_IGNORE_JOINALIASES);
    if (!IsA(node, Var)) return walk_children(node, *this);
    if (as<Var>(node)->varlevelsup == depth) add(as<Var>(node));
    return false;
  }

  void add(Var* var) const {
    List*& known = mentions[var->varno];
    for (const Var* other : each<Var>(known)) {
      if (other->varattno == var->varattno) return;
    }
    known = lappend(known, var);
    RangeTblEntry* entry = rt_fetch(var->varno, query->rtable);
    // A whole-row reference counts as reading every column, because constant folding may turn a field of it into a
    // plain Var.
    if (var->varattno == 0) MentionFinder{query, mentions}(as_node(all_columns(entry, var->varno)));
    if (entry->rtekind != RTE_JOIN) return;
    // A join's own column, such as one merged by USING, is an expression over its inputs, so their columns are read
    // too.
    const MentionFinder at_top{query, mentions};
    at_top(var->varattno == 0 ? as_node(entry->joinaliasvars) : nth<Node>(entry->joinaliasvars, var->varattno - 1));
  }
};

}  // namespace

void Scope::find_mentions(const Vec<bool>& needed_targets) {
  const int count = list_length(query_->rtable);
  const MentionFinder find{query_, new_array<List*>(count + 1)};
  for (TargetEntry* target : each<TargetEntry>(query_->targetList)) {
    if (needed_targets[target->resno - 1]) find(as_node(target));
  }
  find(as_node(query_->jointree));
  find(query_->havingQual);
  find(as_node(further_mentions_));
  for (const RangeTblEntry* item : each<RangeTblEntry>(query_->rtable)) {
    find(as_node(compat::group_expressions(item)));
    if (!item->lateral) continue;
    for (Node* part :
         {as_node(item->subquery), as_node(item->functions), as_node(item->tablefunc), as_node(item->values_lists)})
      find(part);
  }
  sources_.resize(count);
  for (int index = 1; index <= count; ++index) source(index).mentions = find.mentions[index];
}

}  // namespace pg
