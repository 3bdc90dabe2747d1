// Emits the leaves of a plan.
#include "ir/rewrite.h"
#include "pg/access/generator.h"
#include "pg/access/stock_block.h"
#include "pg/emit/batches.h"
#include "pg/emit/registry.h"
#include "physical/labels.h"
#include "physical/operators/batch_scan.h"
#include "physical/operators/block_scan.h"
#include "physical/operators/cte_reader.h"
#include "physical/operators/function_scan.h"
#include "physical/operators/table_scan.h"
#include "physical/operators/values_scan.h"

extern "C" {
#include "access/table.h"
#include "utils/rel.h"
}

namespace pg {

// The executor skips a scan's projection if the target list matches the table's row type exactly.
void Emitter::skip_projection(Emitted& scan) const {
  if (!IsA(scan.plan, SeqScan) && !IsA(scan.plan, IndexScan) && !IsA(scan.plan, BitmapHeapScan)) return;
  const Index index = as<Scan>(scan.plan)->scanrelid;
  for (const TargetEntry* entry : each<TargetEntry>(scan.plan->targetlist)) {
    if (!IsA(entry->expr, Var) || as<Var>(entry->expr)->varattno <= 0) return;
  }
  Relation relation = table_open(rt_fetch(index, statement.glob->finalrtable)->relid, NoLock);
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

  Vec<ColumnId> layout(list_length(targets), build.new_column({statement.catalog.boolean_type(), "unread"}));
  for (const TargetEntry* entry : each<TargetEntry>(scan.plan->targetlist))
    layout[as<Var>(entry->expr)->varattno - 1] = scan.layout[entry->resno - 1];
  // Give up if two columns are the same attribute, as the stored tuple has only one position for both.
  if (!ColumnSet(scan.layout).is_subset_of(ColumnSet(layout))) return;
  scan.plan->targetlist = targets;
  scan.layout = std::move(layout);
}

RangeTblEntry* Emitter::make_entry(RTEKind kind, const char* name, Span<ColumnId> columns) const {
  RangeTblEntry* entry = makeNode(RangeTblEntry);
  entry->rtekind = kind;
  entry->eref = makeAlias(name, NIL);
  for (const ColumnId column : columns)
    entry->eref->colnames = lappend(entry->eref->colnames, makeString(pstrdup(build.info(column).name)));
  return entry;
}

Emitted Emitter::finish_scan(Scan* scan, RangeTblEntry* entry, Span<ir::Attribute> attributes) {
  statement.glob->finalrtable = lappend(statement.glob->finalrtable, entry);
  scan->scanrelid = list_length(statement.glob->finalrtable);
  Emitted emitted{&scan->plan};
  for (const auto& [column, number] : attributes) {
    const ir::Type& type = build.type(column);
    Var* var = makeVar(static_cast<int>(scan->scanrelid), static_cast<AttrNumber>(number), type.id, type.modifier,
                       type.collation, 0);
    emitted.layout.push_back(column);
    const auto position = static_cast<AttrNumber>(emitted.layout.size());
    scan->plan.targetlist = lappend(scan->plan.targetlist, makeTargetEntry(as<Expr>(var), position, nullptr, false));
  }
  return emitted;
}

namespace {

void require_initplans(Emitter& emitter, Span<ScalarRef> scalars) {
  for (const ScalarRef scalar : scalars)
    ir::visit_subqueries(scalar, [&](ScalarRef found) { emitter.require_initplan(found); });
}

Emitted emit_path(Emitter& emitter, const ir::AccessPath& path, const PhysicalPlan& plan) {
  require_initplans(emitter, plan.rel->op->scalars);
  const auto [node, planned] = emitter.tables.finish(path);
  for (const ParamUse& use : planned.params) emitter.source_of(use.column).uses.push_back(use);
  if (emitter.in_worker) emitter.lift_initplans(node);  // Those of the table's policies.
  if (plan.group->properties().max_rows > 1 || ir::is_repeated_scan(plan)) emitter.call_stable_functions_once(node);
  return {node, planned.layout};
}

Emitted emit_scan(Emitter& emitter, const ir::TableScan& op, const PhysicalPlan& plan, const ColumnSet&) {
  return emit_path(emitter, *op.path, plan);
}

Emitted emit_batch_scan(Emitter& emitter, const ir::BatchScan& op, const PhysicalPlan& plan, const ColumnSet&) {
  Emitted scan = emit_path(emitter, *op.path, plan);
  scan.plan = with_batch_scans(emitter, scan.plan);
  return scan;
}

Emitted emit_block(Emitter& emitter, const ir::BlockScan& op, const PhysicalPlan&, const ColumnSet& needed) {
  const ir::Generate& generate = op.logical;
  require_initplans(emitter, generate.args);
  if (generate.filter != nullptr) require_initplans(emitter, {generate.filter});
  const auto [node, layout, params] =
      static_cast<StockBlock*>(generate.generator->block)->finish(generate, op.request, needed);
  for (const ParamUse& use : params) emitter.source_of(use.column).uses.push_back(use);
  // A foreign scan can run asynchronously only directly below an Append. Any other plan gets a scan on top, so that no
  // projection or filter of ours is fused into its nodes.
  if (IsA(node, ForeignScan)) return {node, ir::to_vec(layout)};
  auto* scan = NEW_PLAN(emitter, SubqueryScan, nullptr);
  scan->subplan = node;
  Vec<ir::Attribute> attributes;
  for (const ColumnId column : layout) attributes.push_back({column, static_cast<int>(attributes.size() + 1)});
  return emitter.finish_scan(&scan->scan, emitter.make_entry(RTE_SUBQUERY, "stock_block", layout), attributes);
}

Emitted emit_generate(Emitter& emitter, const ir::FunctionScan& op, const PhysicalPlan&, const ColumnSet&) {
  const ir::Generate& generate = op.logical;
  const ServerGenerator& generator = server_generator(generate.generator);
  Vec<Node*> args;
  for (const ScalarRef arg : generate.args) args.push_back(emitter.expression(arg, {}));
  RangeTblEntry* entry = flat_copy(generator.entry);
  entry->functions = NIL;
  entry->tablefunc = nullptr;
  if (entry->rtekind == RTE_FUNCTION) {
    auto* scan = NEW_PLAN(emitter, FunctionScan, nullptr);
    scan->functions = as<List>(fill_slots(generator.shell, args));
    scan->funcordinality = entry->funcordinality;
    return emitter.finish_scan(&scan->scan, entry, generate.attributes);
  }
  if (entry->rtekind == RTE_TABLEFUNC) {
    auto* scan = NEW_PLAN(emitter, TableFuncScan, nullptr);
    scan->tablefunc = as<TableFunc>(fill_slots(generator.shell, args));
    return emitter.finish_scan(&scan->scan, entry, generate.attributes);
  }
  auto* scan = NEW_PLAN(emitter, NamedTuplestoreScan, nullptr);
  scan->enrname = entry->enrname;
  return emitter.finish_scan(&scan->scan, entry, generate.attributes);
}

Emitted emit_values(Emitter& emitter, const ir::ValuesScan& op, const PhysicalPlan&, const ColumnSet&) {
  const ir::Values& values = op.logical;
  if (values.rows.size() <= 1) {
    auto* result = NEW_PLAN(emitter, Result, nullptr);
    if (values.rows.empty()) result->resconstantqual = as_node(list_make1(makeBoolConst(false, false)));
    Vec<ir::Item> outputs;
    for (std::size_t i = 0; i < values.columns.size(); ++i) {
      outputs.push_back({values.columns[i], values.rows.empty()
                                                ? emitter.build.null(&emitter.build.type(values.columns[i]))
                                                : values.rows[0][i]});
    }
    return emitter.with_targets(&result->plan, outputs, {});
  }
  auto* scan = NEW_PLAN(emitter, ValuesScan, nullptr);
  for (const Vec<ScalarRef>& row : values.rows) {
    List* cells = NIL;
    for (const ScalarRef cell : row) cells = lappend(cells, emitter.expression(cell, {}));
    scan->values_lists = lappend(scan->values_lists, cells);
  }
  Vec<ir::Attribute> attributes;
  for (const ColumnId column : values.columns) attributes.push_back({column, static_cast<int>(attributes.size() + 1)});
  return emitter.finish_scan(&scan->scan, emitter.make_entry(RTE_VALUES, "*VALUES*", values.columns), attributes);
}

Emitted emit_cte_scan(Emitter& emitter, const ir::CteReader& reader, const PhysicalPlan&, const ColumnSet& needed) {
  const ir::CteScan& op = reader.logical;
  const auto slot = std::find_if(emitter.ctes.rbegin(), emitter.ctes.rend(),
                                 [&](const CteSlot& s) { return s.cte == op.cte && s.recursive == op.recursive; });
  if (slot == emitter.ctes.rend()) throw ir::InternalError{"a CTE is read outside its WITH"};
  const char* alias = op.attributes.empty() ? nullptr : emitter.build.info(op.attributes[0].column).qualifier;
  Vec<ColumnId> names(slot->stored.size(),
                      emitter.build.new_column({emitter.statement.catalog.boolean_type(), "unread"}));
  Vec<ir::Attribute> attributes;
  for (const auto& [column, number] : op.attributes) {
    if (!needed.contains(column)) continue;
    const std::size_t position = ir::index_of(slot->stored, number);
    names.at(position) = column;
    attributes.push_back({column, static_cast<int>(position + 1)});
  }
  RangeTblEntry* entry = emitter.make_entry(RTE_CTE, alias != nullptr ? alias : op.cte->name, names);
  entry->ctename = pstrdup(op.cte->name);
  entry->self_reference = op.recursive;
  if (op.recursive) {
    auto* scan = NEW_PLAN(emitter, WorkTableScan, nullptr);
    scan->wtParam = slot->param;
    return emitter.finish_scan(&scan->scan, entry, attributes);
  }
  auto* scan = NEW_PLAN(emitter, CteScan, nullptr);
  scan->ctePlanId = slot->plan_id;
  scan->cteParam = slot->param;
  return emitter.finish_scan(&scan->scan, entry, attributes);
}

const Emits<ir::TableScan, emit_scan> table_scan_emitter;
const Emits<ir::BatchScan, emit_batch_scan> batch_scan_emitter;
const Emits<ir::BlockScan, emit_block> block_scan_emitter;
const Emits<ir::FunctionScan, emit_generate> function_scan_emitter;
const Emits<ir::ValuesScan, emit_values> values_scan_emitter;
const Emits<ir::CteReader, emit_cte_scan> cte_reader_emitter;

}  // namespace
}  // namespace pg
