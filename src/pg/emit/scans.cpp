// The leaves of a plan.
#include "ir/rewrite.h"
#include "pg/access/generator.h"
#include "pg/emit/emitter.h"

extern "C" {
#include "access/table.h"
#include "utils/rel.h"
}

namespace pg {

Emitted Emitter::emit_scan(const PhysicalPlan& plan) {
  for (const ScalarRef scalar : plan.rel->op->scalars)
    ir::visit_subqueries(scalar, [&](ScalarRef found) { require_initplan(found); });
  const auto [node, planned] = tables_.finish(*plan.step.path);
  for (const ParamUse& use : planned.params) source_of(use.column).uses.push_back(use);
  return {node, planned.layout};
}

// A scan whose target list is the table's own columns hands on its tuples as they are, which is faster than picking
// from them. That suits a parent that reads each row once and stores none.
void Emitter::skip_projection(Emitted& scan) const {
  if (!IsA(scan.plan, SeqScan) && !IsA(scan.plan, IndexScan) && !IsA(scan.plan, BitmapHeapScan)) return;
  const Index index = as<Scan>(scan.plan)->scanrelid;
  for (const TargetEntry* entry : each<TargetEntry>(scan.plan->targetlist)) {
    if (!IsA(entry->expr, Var) || as<Var>(entry->expr)->varattno <= 0) return;
  }
  Relation relation = table_open(rt_fetch(index, statement_.glob->finalrtable)->relid, NoLock);
  const TupleDesc columns = RelationGetDescr(relation);
  List* targets = NIL;
  for (int i = 0; i < columns->natts; ++i) {
    const auto* column = TupleDescAttr(columns, i);
    if (column->attisdropped || column->atthasmissing || column->attgenerated != '\0') break;
    Var* var =
        makeVar(static_cast<int>(index), column->attnum, column->atttypid, column->atttypmod, column->attcollation, 0);
    targets = lappend(targets, makeTargetEntry(as<Expr>(var), column->attnum, nullptr, false));
  }
  const bool complete = list_length(targets) == columns->natts;
  table_close(relation, NoLock);
  if (!complete) return;

  Vec<ColumnId> layout(list_length(targets), build_.new_column({statement_.catalog.boolean_type(), "unread"}));
  for (const TargetEntry* entry : each<TargetEntry>(scan.plan->targetlist))
    layout[as<Var>(entry->expr)->varattno - 1] = scan.layout[entry->resno - 1];
  // Two columns may be one attribute under different names.
  if (!ColumnSet(scan.layout).is_subset_of(ColumnSet(layout))) return;
  scan.plan->targetlist = targets;
  scan.layout = std::move(layout);
}

// EXPLAIN takes the names of a scan's columns from its range-table entry.
RangeTblEntry* Emitter::make_entry(RTEKind kind, const char* name, Span<ColumnId> columns) const {
  RangeTblEntry* entry = makeNode(RangeTblEntry);
  entry->rtekind = kind;
  entry->eref = makeAlias(name, NIL);
  for (const ColumnId column : columns)
    entry->eref->colnames = lappend(entry->eref->colnames, makeString(pstrdup(build_.info(column).name)));
  return entry;
}

Emitted Emitter::scanning(Scan* scan, RangeTblEntry* entry, Span<ir::Attribute> attributes) {
  statement_.glob->finalrtable = lappend(statement_.glob->finalrtable, entry);
  scan->scanrelid = list_length(statement_.glob->finalrtable);
  Emitted emitted{&scan->plan};
  for (const auto& [column, number] : attributes) {
    const ir::Type& type = build_.type(column);
    Var* var = makeVar(static_cast<int>(scan->scanrelid), static_cast<AttrNumber>(number), type.id, type.modifier,
                       type.collation, 0);
    emitted.layout.push_back(column);
    const auto position = static_cast<AttrNumber>(emitted.layout.size());
    scan->plan.targetlist = lappend(scan->plan.targetlist, makeTargetEntry(as<Expr>(var), position, nullptr, false));
  }
  return emitted;
}

Emitted Emitter::emit_generate(const ir::Generate& generate) {
  const ServerGenerator& generator = server_generator(generate.generator);
  if (generator.block != nullptr) {
    StockPlan* planned = generator.planned_block;
    if (planned->is_finished())
      planned = ir::make<StockPlan>(statement_, deep_copy(generator.block), Span<Param*>(), 0.0);
    auto* scan = NEW_PLAN(SubqueryScan, nullptr);
    scan->subplan = planned->finish(planned->final_rel()->cheapest_total_path);
    Vec<ColumnId> columns;
    for (const ir::Attribute& attribute : generate.attributes) columns.push_back(attribute.column);
    return scanning(&scan->scan, make_entry(RTE_SUBQUERY, "stock_block", columns), generate.attributes);
  }

  Vec<Node*> args;
  for (const ScalarRef arg : generate.args) args.push_back(expression(arg, {}));
  RangeTblEntry* entry = flat_copy(generator.entry);
  entry->functions = NIL;
  entry->tablefunc = nullptr;
  if (entry->rtekind == RTE_FUNCTION) {
    auto* scan = NEW_PLAN(FunctionScan, nullptr);
    scan->functions = as<List>(fill_slots(generator.shell, args));
    scan->funcordinality = entry->funcordinality;
    return scanning(&scan->scan, entry, generate.attributes);
  }
  if (entry->rtekind == RTE_TABLEFUNC) {
    auto* scan = NEW_PLAN(TableFuncScan, nullptr);
    scan->tablefunc = as<TableFunc>(fill_slots(generator.shell, args));
    return scanning(&scan->scan, entry, generate.attributes);
  }
  auto* scan = NEW_PLAN(NamedTuplestoreScan, nullptr);
  scan->enrname = entry->enrname;
  return scanning(&scan->scan, entry, generate.attributes);
}

Emitted Emitter::emit_values(const ir::Values& values) {
  if (values.rows.size() <= 1) {
    auto* result = NEW_PLAN(Result, nullptr);
    if (values.rows.empty()) result->resconstantqual = as_node(list_make1(makeBoolConst(false, false)));
    Vec<ir::Item> outputs;
    for (std::size_t i = 0; i < values.columns.size(); ++i) {
      outputs.push_back(
          {values.columns[i], values.rows.empty() ? build_.null(&build_.type(values.columns[i])) : values.rows[0][i]});
    }
    return with_targets(&result->plan, outputs, {});
  }
  auto* scan = NEW_PLAN(ValuesScan, nullptr);
  for (const Vec<ScalarRef>& row : values.rows) {
    List* cells = NIL;
    for (const ScalarRef cell : row) cells = lappend(cells, expression(cell, {}));
    scan->values_lists = lappend(scan->values_lists, cells);
  }
  Vec<ir::Attribute> attributes;
  for (const ColumnId column : values.columns) attributes.push_back({column, static_cast<int>(attributes.size() + 1)});
  return scanning(&scan->scan, make_entry(RTE_VALUES, "*VALUES*", values.columns), attributes);
}

Emitted Emitter::emit_cte_scan(const ir::CteScan& op, const ColumnSet& needed) {
  const auto slot = std::find_if(ctes_.rbegin(), ctes_.rend(),
                                 [&](const CteSlot& s) { return s.cte == op.cte && s.recursive == op.recursive; });
  if (slot == ctes_.rend()) throw ir::InternalError{"a CTE is read outside its WITH"};
  const char* alias = op.attributes.empty() ? nullptr : build_.info(op.attributes[0].column).qualifier;
  Vec<ColumnId> names(slot->stored.size(), build_.new_column({statement_.catalog.boolean_type(), "unread"}));
  Vec<ir::Attribute> attributes;
  for (const auto& [column, number] : op.attributes) {
    if (!needed.contains(column)) continue;
    const std::size_t position = ir::index_of(slot->stored, number);
    names.at(position) = column;
    attributes.push_back({column, static_cast<int>(position + 1)});
  }
  RangeTblEntry* entry = make_entry(RTE_CTE, alias != nullptr ? alias : op.cte->name, names);
  entry->ctename = pstrdup(op.cte->name);
  entry->self_reference = op.recursive;
  if (op.recursive) {
    auto* scan = NEW_PLAN(WorkTableScan, nullptr);
    scan->wtParam = slot->param;
    return scanning(&scan->scan, entry, attributes);
  }
  auto* scan = NEW_PLAN(CteScan, nullptr);
  scan->ctePlanId = slot->plan_id;
  scan->cteParam = slot->param;
  return scanning(&scan->scan, entry, attributes);
}

}  // namespace pg
