#include "pg/translate/split_write.h"

#include "pg/catalog/descendants.h"
#include "pg/compat/merge.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/table.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "optimizer/prep.h"
#include "utils/rel.h"
}

namespace pg {
namespace {

// The clauses that the ModifyTable node evaluates itself.
List* stub_clauses(const Query* query) {
  return list_make5(query->returningList, query->onConflict, query->withCheckOptions, query->mergeActionList,
                    compat::merge_match_test(query));
}

struct CteReferenceFinder {
  List** entries;
  List** depths;
  Index depth = 0;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query))
      return walk_query(as<Query>(node), CteReferenceFinder{entries, depths, depth + 1}, QTW_EXAMINE_RTES_BEFORE);
    if (!IsA(node, RangeTblEntry)) return walk_children(node, *this);
    if (as<RangeTblEntry>(node)->rtekind == RTE_CTE && as<RangeTblEntry>(node)->ctelevelsup >= depth) {
      *entries = lappend(*entries, node);
      *depths = lappend_int(*depths, static_cast<int>(depth));
    }
    return false;
  }
};

bool is_own_relation(const Query* write, int index) {
  return index == write->resultRelation || (write->onConflict != nullptr && index == write->onConflict->exclRelIndex);
}

// Makes each Var of a relation other than the target into a column of the entry `source`. `found` gets the originals.
struct SourceVarCutter {
  const Query* write;
  int source;
  List** found;
  Index depth = 0;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query)) return walk_query(as<Query>(node), SourceVarCutter{write, source, found, depth + 1});
    if (!IsA(node, Var)) return walk_children(node, *this);
    auto* var = as<Var>(node);
    if (var->varlevelsup != depth || is_own_relation(write, var->varno)) return false;
    Var* original = makeVar(var->varno, var->varattno, var->vartype, var->vartypmod, var->varcollid, 0);
    int position = 0;
    while (position < list_length(*found) && !equal(list_nth(*found, position), original)) ++position;
    if (position == list_length(*found)) *found = lappend(*found, original);
    *var = *makeVar(source, static_cast<AttrNumber>(position + 1), var->vartype, var->vartypmod, var->varcollid, depth);
    return false;
  }
};

Expr* null_like(const Node* value) {
  return as<Expr>(makeNullConst(exprType(value), exprTypmod(value), exprCollation(value)));
}

RangeTblEntry* make_entry(RTEKind kind) {
  RangeTblEntry* entry = makeNode(RangeTblEntry);
  entry->rtekind = kind;
  entry->eref = makeAlias("source", NIL);
  return entry;
}

// A VALUES list with the types of the Vars. It has two rows, as the stock planner would fold a single one into its
// readers.
RangeTblEntry* values_like(const List* vars) {
  RangeTblEntry* entry = make_entry(RTE_VALUES);
  List* row = NIL;
  for (const Var* var : each<Var>(vars)) {
    row = lappend(row, null_like(as_node(var)));
    entry->coltypes = lappend_oid(entry->coltypes, var->vartype);
    entry->coltypmods = lappend_int(entry->coltypmods, var->vartypmod);
    entry->colcollations = lappend_oid(entry->colcollations, var->varcollid);
    entry->eref->colnames = lappend(entry->eref->colnames, makeString(pstrdup("column")));
  }
  entry->values_lists = list_make2(row, list_copy(row));
  return entry;
}

RangeTblRef* reference_to(int index) {
  RangeTblRef* reference = makeNode(RangeTblRef);
  reference->rtindex = index;
  return reference;
}

// Makes the stub of a write, and returns the Vars of other relations that it reads.
List* make_stub(ServerWrite& write, const Query* query) {
  Query* stub = flat_copy(query);
  stub->cteList = stub->rtable = stub->targetList = NIL;
  stub->jointree = makeFromExpr(NIL, nullptr);
  stub->hasTargetSRFs = stub->hasModifyingCTE = false;
  for (int index = 1; index <= list_length(query->rtable); ++index) {
    const RangeTblEntry* entry =
        is_own_relation(query, index) ? rt_fetch(index, query->rtable) : make_entry(RTE_RESULT);
    stub->rtable = lappend(stub->rtable, flat_copy(entry));
    hide_policies(static_cast<RangeTblEntry*>(llast(stub->rtable)));
  }
  for (const TargetEntry* value : each<TargetEntry>(write.values)) {
    stub->targetList = lappend(stub->targetList, makeTargetEntry(null_like(as_node(value->expr)), value->resno,
                                                                 value->resname, value->resjunk));
  }
  stub = write.stub = deep_copy(stub);
  compat::park_merge_match_test(stub);

  List* vars = NIL;
  write.source = list_length(stub->rtable) + 1;
  SourceVarCutter{stub, write.source, &vars}(as_node(stub_clauses(stub)));
  List*& from = stub->jointree->fromlist;
  const bool is_view = rt_fetch(stub->resultRelation, stub->rtable)->relkind == RELKIND_VIEW;
  if ((stub->commandType == CMD_UPDATE || stub->commandType == CMD_DELETE) && !is_view)
    from = lappend(from, reference_to(stub->resultRelation));
  if (vars != NIL || stub->commandType == CMD_MERGE) {
    stub->rtable = lappend(stub->rtable, values_like(vars));
    from = lappend(from, reference_to(write.source));
  }
  return vars;
}

// Whether a second source row for one target row has no effect. It does if a BEFORE trigger skipped the first, or if an
// INSTEAD OF trigger takes the place of the write. A child table may have triggers of its own.
bool ignores_repeats(const Query* query, const RangeTblEntry* table) {
  if ((query->commandType != CMD_UPDATE && query->commandType != CMD_DELETE) || table->relkind == RELKIND_VIEW ||
      (table->inh && has_subclass(table->relid)))
    return false;
  Relation relation = table_open(table->relid, NoLock);
  const TriggerDesc* triggers = relation->trigdesc;
  const bool may_skip = triggers != nullptr && (query->commandType == CMD_UPDATE ? triggers->trig_update_before_row
                                                                                 : triggers->trig_delete_before_row);
  table_close(relation, NoLock);
  return !may_skip;
}

// A row of a MERGE's join that meets no action's condition has no effect. A filter can drop such a row if it is an
// unmatched target row, or a matched one whose source row would not count as unmatched in turn.
List* droppable_row_conditions(const Query* merge, JoinType join) {
  List* conditions = NIL;
  for (const MergeAction* action : each<MergeAction>(join == JOIN_RIGHT ? NIL : merge->mergeActionList)) {
    if (action->commandType == CMD_NOTHING || (join != JOIN_INNER && !compat::is_for_unmatched_target(action)))
      continue;
    if (action->qual == nullptr) return NIL;
    conditions = lappend(conditions, deep_copy(action->qual));
  }
  return contain_volatile_functions(as_node(merge->mergeActionList)) ? NIL : conditions;
}

const char* name_of(CmdType command) {
  return command == CMD_INSERT   ? "insert"
         : command == CMD_UPDATE ? "update"
         : command == CMD_DELETE ? "delete"
                                 : "merge";
}

}  // namespace

SplitWrite split_write(Statement& statement, const Query* query) {
  const RangeTblEntry* table = rt_fetch(query->resultRelation, query->rtable);
  if (query->commandType != CMD_INSERT && has_foreign_rows(table)) throw Unsupported{Reason::write};
  auto* write = ir::make<ServerWrite>(
      ir::Write{name_of(query->commandType), table->eref->aliasname, ignores_repeats(query, table)});
  SplitWrite split{write, query->commandType == CMD_MERGE ? deep_copy(query) : flat_copy(query)};
  Query* rows = split.rows;

  const List* targets = rows->targetList;
  if (rows->commandType == CMD_INSERT) {
    // Have the server add a null for each column that the statement does not name.
    PlannerInfo* root = make_empty_root(statement.glob);
    root->parse = flat_copy(rows);
    root->parse->returningList = NIL;
    preprocess_targetlist(root);
    targets = root->processed_tlist;
    // In a rule's action, VALUES may read the OLD and NEW rows of tables that follow it in FROM.
    List* from = rows->jointree->fromlist;
    if (list_length(from) > 1 && IsA(linitial(from), RangeTblRef) &&
        rt_fetch(nth<RangeTblRef>(from, 0)->rtindex, rows->rtable)->lateral)
      rows->jointree = makeFromExpr(lappend(list_copy_tail(from, 1), linitial(from)), rows->jointree->quals);
  } else if (rows->commandType == CMD_MERGE) {
    transform_MERGE_to_join(rows);
    split.merge_join = nth<JoinExpr>(rows->jointree->fromlist, 0);
    split.merge_conditions = droppable_row_conditions(rows, split.merge_join->jointype);
  }

  List* values = NIL;
  List* arguments = NIL;
  for (TargetEntry* entry : each<TargetEntry>(targets)) {
    if (IsA(entry->expr, SubLink) && as<SubLink>(entry->expr)->subLinkType == MULTIEXPR_SUBLINK) {
      split.assignments = lappend(split.assignments, entry->expr);
    } else {
      values = lappend(values, entry);
    }
  }
  const auto add_argument = [&](Expr* value, char* name) {
    arguments =
        lappend(arguments, makeTargetEntry(value, static_cast<AttrNumber>(list_length(arguments) + 1), name, false));
  };
  write->values = values;
  for (TargetEntry* value : each<TargetEntry>(values)) add_argument(value->expr, value->resname);
  for (Expr* var : each<Expr>(make_stub(*write, rows))) add_argument(var, nullptr);

  rows->commandType = CMD_SELECT;
  rows->targetList = arguments;
  rows->returningList = rows->withCheckOptions = rows->mergeActionList = NIL;
  rows->onConflict = nullptr;
  compat::clear_merge_match_test(rows);
  return split;
}

Vec<StubCteReference> stub_cte_references(const Query* write) {
  List* entries = NIL;
  List* depths = NIL;
  CteReferenceFinder{&entries, &depths}(as_node(stub_clauses(write)));
  Vec<StubCteReference> references;
  for (int i = 0; i < list_length(entries); ++i)
    references.push_back({nth<RangeTblEntry>(entries, i), static_cast<Index>(list_nth_int(depths, i))});
  return references;
}

}  // namespace pg
