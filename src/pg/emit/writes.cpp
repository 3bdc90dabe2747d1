// Emits writes and row locks. The stock planner makes the ModifyTable node and the row marks, from stubs that read
// nothing of ours. Our plan finds the rows, and a Recheck node stands between the two.
#include "pg/catalog/write.h"
#include "pg/compat/merge.h"
#include "pg/emit/registry.h"
#include "pg/execute/recheck.h"
#include "physical/operators/row_locker.h"
#include "physical/operators/table_writer.h"

extern "C" {
#include "catalog/pg_class.h"
#include "rewrite/rewriteManip.h"
}

namespace pg {
namespace {

// A Result that never runs, whose target list has the types of these columns.
Emitted row_description(Emitter& emitter, Span<ColumnId> columns) {
  Vec<ir::Item> nulls;
  for (const ColumnId column : columns) nulls.push_back({column, emitter.build.null(&emitter.build.type(column))});
  return emitter.with_targets(as<Plan>(NEW_PLAN(emitter, Result, nullptr)), nulls, {});
}

// Emits the operator's input below a Recheck. The result starts with the columns of `layout`, which has the marks'
// identities among them. `relations` has each mark's range-table indexes.
Emitted emit_rechecked(Emitter& emitter, const PhysicalPlan& plan, Vec<ColumnId> layout, Span<List*> relations) {
  const ir::Recheck& recheck = *ir::recheck_of(plan.rel);
  const ColumnSet& read = plan.rel->op->reads;
  const ColumnSet own = (read | ir::columns_of(recheck.values)) & plan.input().group->columns;
  ir::append(layout, (own - ColumnSet(layout)).list());
  const Emitted input = emitter.emit_exactly(plan.input(), layout);

  Vec<LatestRow> rows;
  Vec<ColumnId> latest_columns;
  for (const ir::RowMark& mark : recheck.marks) {
    const int table_position = mark.identity.size() > 1 ? input.position(mark.identity[1]) : 0;
    LatestRow& row = rows.emplace_back(LatestRow{mark.marked->table->id, table_position, relations[rows.size()], NIL});
    for (const auto& [column, number] : mark.latest) {
      if (!read.contains(column)) continue;
      latest_columns.push_back(column);
      row.attributes = lappend_int(row.attributes, number);
    }
  }
  for (const ir::Rerun& rerun : recheck.reruns) ir::append(latest_columns, rerun.fields);
  const Emitted latest = row_description(emitter, latest_columns);
  const Inputs both{&input, &latest};

  RecheckParts parts{.rows = rows};
  for (const ScalarRef condition : recheck.conditions)
    parts.conditions = list_concat(parts.conditions, emitter.conditions({condition}, both));
  for (const ir::Rerun& rerun : recheck.reruns) {
    parts.records = lappend(parts.records, emitter.expression(rerun.record, both));
    parts.record_widths = lappend_int(parts.record_widths, static_cast<int>(rerun.fields.size()));
  }
  for (const CteSlot& cte : emitter.ctes) parts.outer_ctes = lappend_int(parts.outer_ctes, cte.plan_id);
  Vec<ir::Item> outputs;
  for (const ColumnId column : layout) {
    const auto changed = std::ranges::find(recheck.values, column, &ir::Item::column);
    outputs.push_back(changed != recheck.values.end() ? *changed : ir::Item{column, emitter.build.column(column)});
  }
  auto* node = NEW_PLAN(emitter, CustomScan, input.plan);
  node->scan.plan.righttree = latest.plan;
  emitter.with_targets(&node->scan.plan, outputs, both);
  parts.outputs = std::exchange(node->scan.plan.targetlist, NIL);
  set_recheck(node, parts);
  emitter.rechecks.push_back(node);
  Emitted emitted = emitter.passing_through(&node->scan.plan, input);
  move_targets_to_scan_row(node);
  return emitted;
}

// Makes an output a junk column, which the executor finds by its name.
void name_junk(const Emitted& rows, int position, char* name) {
  auto* output = nth<TargetEntry>(rows.plan->targetlist, position - 1);
  output->resjunk = true;
  output->resname = name;
}

void require_local_tables(const Statement& statement, const List* relations, Reason reason) {
  for (int i = 0; i < list_length(relations); ++i) {
    if (rt_fetch(list_nth_int(relations, i), statement.glob->finalrtable)->relkind == RELKIND_FOREIGN_TABLE)
      throw Unsupported{reason};
  }
}

// The stock planner's row marks for a locked table: its own, and then one for each child that is not pruned.
List* plan_row_marks(Statement& statement, const ServerMark& mark) {
  Query* stub = server_table(mark.table).make_query();
  hide_policies(rt_fetch(1, stub->rtable));
  stub->jointree->quals = as_node(make_ands_explicit(deep_copy(mark.restrictions)));
  stub->rowMarks = list_make1(flat_copy(mark.lock));
  nth<RowMarkClause>(stub->rowMarks, 0)->rti = 1;
  StockPlan planned(statement, stub, {}, 0);
  return castNode(LockRows, planned.finish(planned.final_rel()->cheapest_total_path))->rowMarks;
}

Emitted emit_lock(Emitter& emitter, const ir::RowLocker& op, const PhysicalPlan& plan, const ColumnSet& needed) {
  const Span<ir::RowMark> marks = op.logical.recheck.marks;
  Vec<ColumnId> layout;
  for (const ir::Item& output : emitter.outputs_for(needed)) layout.push_back(output.column);
  int position = static_cast<int>(layout.size());
  List* tables = NIL;
  List* children = NIL;
  Vec<List*> relations;
  for (const ir::RowMark& mark : marks) {
    List* row_marks = plan_row_marks(emitter.statement, server_mark(mark));
    tables = lappend(tables, linitial(row_marks));
    children = list_concat(children, list_copy_tail(row_marks, 1));
    List*& own = relations.emplace_back(NIL);
    for (const PlanRowMark* row_mark : each<PlanRowMark>(row_marks))
      own = lappend_int(own, static_cast<int>(row_mark->rti));
    require_local_tables(emitter.statement, own, Reason::row_locks);
    ir::append(layout, mark.identity);
  }

  const Emitted rows = emit_rechecked(emitter, plan, layout, relations);
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const Index id = nth<PlanRowMark>(tables, static_cast<int>(i))->rowmarkId;
    name_junk(rows, ++position, psprintf("ctid%u", id));
    if (marks[i].identity.size() > 1) name_junk(rows, ++position, psprintf("tableoid%u", id));
  }
  auto* node = NEW_PLAN(emitter, LockRows, rows.plan);
  node->rowMarks = list_concat(tables, children);
  node->epqParam = assign_special_exec_param(emitter.statement.root);
  return emitter.passing_through(&node->plan, rows);
}

// A query level whose CTEs are those of ours that the stub's subqueries read.
PlannerInfo* level_with_ctes(Emitter& emitter, Span<StubCte> ctes) {
  PlannerInfo* root = make_empty_root(emitter.statement.glob);
  for (const auto& [cte, name] : ctes) {
    const CteSlot& slot = *std::ranges::find(emitter.ctes, cte, &CteSlot::cte);
    CommonTableExpr* definition = makeNode(CommonTableExpr);
    definition->ctename = name;
    definition->ctequery = as_node(root->parse);
    root->parse->cteList = lappend(root->parse->cteList, definition);
    root->cte_plan_ids = lappend_int(root->cte_plan_ids, slot.plan_id);
    root->init_plans = lappend(root->init_plans, slot.producer());
  }
  // The server checks that some level sets each Param on which those CTEs' plans depend.
  SubPlan* setter = makeNode(SubPlan);
  for (int id = 0; id < list_length(root->glob->paramExecTypes); ++id)
    setter->setParam = lappend_int(setter->setParam, id);
  root->init_plans = lappend(root->init_plans, setter);
  return root;
}

Query* restricted_stub(const ir::Modify& modify) {
  Query* stub = deep_copy(server_write(modify.write).stub);
  // The executor cannot start an action's subquery for a partition that it first meets when it routes a row there.
  if (modify.recheck.marks.empty() || checkExprHasSubLink(as_node(stub->mergeActionList))) return stub;
  stub->jointree->quals = as_node(make_ands_explicit(deep_copy(server_mark(modify.recheck.marks[0]).restrictions)));
  ChangeVarNodes(stub->jointree->quals, 1, stub->resultRelation, 0);
  return stub;
}

// The column of ours for an entry of the target list that the stock planner has made for the stub's own input.
ColumnId column_for(const ir::Modify& modify, const TargetEntry* entry) {
  const ServerWrite& write = server_write(modify.write);
  const int values = list_length(write.values);
  if (entry->resno <= values) return modify.arguments[entry->resno - 1];
  const auto* var = as<Var>(entry->expr);
  if (IsA(var, Var) && var->varno == write.source && var->varattno > 0)
    return modify.arguments.at(values + var->varattno - 1);
  // Anything else is the identity of the target's row, or a whole row of the stub's that nothing reads.
  if (modify.recheck.marks.empty()) return modify.arguments.at(0);
  const Span<ColumnId> identity = modify.recheck.marks[0].identity;
  return entry->resname != nullptr && strcmp(entry->resname, "tableoid") == 0 ? identity.back() : identity[0];
}

Emitted emit_modify(Emitter& emitter, const ir::TableWriter& op, const PhysicalPlan& plan, const ColumnSet&) {
  const ir::Modify& modify = op.logical;
  const ServerWrite& write = server_write(modify.write);
  StockPlan stub(emitter.statement, restricted_stub(modify), {}, 0, level_with_ctes(emitter, write.ctes));
  const List* expected = deep_copy(stub.root()->processed_tlist);
  auto* node = castNode(ModifyTable, stub.finish(stub.final_rel()->cheapest_total_path));
  node->rowMarks = NIL;
  // Without ON CONFLICT, the offset that was added to this index would make EXPLAIN reserve another entry's name.
  if (node->onConflictAction != ONCONFLICT_UPDATE) node->exclRelRTI = 0;
  if (node->operation != CMD_INSERT) require_local_tables(emitter.statement, node->resultRelations, Reason::write);
  compat::restore_merge_match_tests(node);

  Vec<ColumnId> layout;
  for (const TargetEntry* entry : each<TargetEntry>(expected)) layout.push_back(column_for(modify, entry));
  for (const ir::RowMark& mark : modify.recheck.marks)
    ir::append(layout, (ColumnSet(mark.identity) - ColumnSet(layout)).list());
  const Emitted rows = modify.recheck.marks.empty() ? emitter.emit_exactly(plan.input(), layout)
                                                    : emit_rechecked(emitter, plan, layout, {node->resultRelations});
  for (TargetEntry* output : each<TargetEntry>(rows.plan->targetlist)) {
    const auto* entry =
        output->resno <= list_length(expected) ? nth<TargetEntry>(expected, output->resno - 1) : nullptr;
    if (entry == nullptr || entry->resjunk) name_junk(rows, output->resno, entry != nullptr ? entry->resname : nullptr);
    if (node->operation != CMD_INSERT || output->resjunk) continue;
    // The executor requires a literal null for a dropped or generated column.
    Expr* value = nth<TargetEntry>(write.values, output->resno - 1)->expr;
    if (IsA(value, Const) && as<Const>(value)->constisnull) output->expr = value;
  }
  node->plan.lefttree = rows.plan;
  return {&node->plan, modify.returning};
}

const Emits<ir::RowLocker, emit_lock> row_locker_emitter;
const Emits<ir::TableWriter, emit_modify> table_writer_emitter;

}  // namespace
}  // namespace pg
