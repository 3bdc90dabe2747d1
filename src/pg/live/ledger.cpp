#include "pg/live/ledger.h"

#include "pg/compat/writes.h"
#include "pg/views/named_rows.h"
#include "pg/views/store.h"

extern "C" {
#include "access/table.h"
#include "access/xact.h"
#include "utils/memutils.h"
}

namespace pg::live {
namespace {

enum LedgerColumn : std::uint8_t { section_column = 3, row_column, values_column };

Vec<ColumnId> output_columns(ViewRun& run) {
  Vec<ColumnId> columns;
  for (const ScalarRef output : run.model().outputs) columns.push_back(run.build().new_item(output, "output").column);
  return columns;
}

void store_values(TupleTableSlot* slot, Values values) {
  ExecClearTuple(slot);
  for (std::size_t i = 0; i < values.size(); ++i) {
    slot->tts_values[i] = values[i].value;
    slot->tts_isnull[i] = values[i].isnull;
  }
  ExecStoreVirtualTuple(slot);
}

}  // namespace

Section Section::of_groups(ViewRun& run) {
  const Model& model = run.model();
  return {0,
          model.keys.size(),
          {run.build(), model.columns(), model.is_grouped() ? RowType::Sameness::equality : RowType::Sameness::image}};
}

Section Section::of_tally(ViewRun& run, std::size_t state) {
  const Model& model = run.model();
  Vec<ColumnId> columns = model.columns();
  columns.resize(model.keys.size());
  columns.push_back(run.build().new_item(model.states[state].argument, "value").column);
  columns.push_back(model.states[0].column);
  return {static_cast<int>(state), columns.size() - 1, {run.build(), columns, RowType::Sameness::equality}};
}

RowMaker::RowMaker(ViewRun& run)
    : type_(run.build(), output_columns(run), RowType::Sameness::image), context_(CreateStandaloneExprContext()) {
  const Vec<ColumnId> stored = run.model().columns();
  const auto prepared = [&](ScalarRef scalar) {
    Node* node = ServerCatalog::to_node(scalar, [&](ScalarRef leaf) {
      return as_node(make_table_var(static_cast<int>(ir::index_of(stored, leaf->column)) + 1, *leaf->type));
    });
    fix_opfuncids(node);
    return ExecInitExpr(as<Expr>(node), nullptr);
  };
  for (const ScalarRef output : run.model().outputs) outputs_.push_back(prepared(output));
  having_ = prepared(run.model().having);
  context_->ecxt_scantuple = MakeSingleTupleTableSlot(describe_columns(run.build(), stored), &TTSOpsVirtual);
}

std::optional<Values> RowMaker::row_of(Values entry) const {
  ResetExprContext(context_);
  store_values(context_->ecxt_scantuple, entry);
  const auto evaluate = [&](ExprState* expression) {
    NullableDatum result{};
    result.value = ExecEvalExprSwitchContext(expression, context_, &result.isnull);
    return result;
  };
  if (const NullableDatum passes = evaluate(having_); passes.isnull || !DatumGetBool(passes.value)) return std::nullopt;
  auto* row = new_array<NullableDatum>(outputs_.size());
  for (std::size_t i = 0; i < outputs_.size(); ++i) row[i] = type_.copy(i, evaluate(outputs_[i]));
  return Values(row, outputs_.size());
}

Ledger::Ledger(Oid view, bool writes)
    : entries_(store().live_ledger, view, writes ? RowExclusiveLock : AccessShareLock),
      view_(table_open(view, writes ? RowExclusiveLock : AccessShareLock)),
      read_(table_slot_create(view_, nullptr)),
      values_(RelationGetNumberOfAttributes(view_)) {
  if (!writes) return;
  written_ = MakeSingleTupleTableSlot(RelationGetDescr(view_), &TTSOpsHeapTuple);
  executor_ = CreateExecutorState();
  executor_->es_snapshot = GetActiveSnapshot();
  target_ = makeNode(ResultRelInfo);
  InitResultRelInfo(target_, view_, 0, nullptr, 0);
  ExecOpenIndices(target_, false);
}

void Ledger::close() const {
  if (target_ != nullptr) {
    ExecCloseIndices(target_);
    FreeExecutorState(executor_);
    ExecDropSingleTupleTableSlot(written_);
  }
  ExecDropSingleTupleTableSlot(read_);
  table_close(view_, NoLock);
  entries_.close();
}

bool Ledger::any_entry(int section, int64 hash, FunctionRef<bool(const Edit&)> test) const {
  return entries_.any_row(hash, hash, GetActiveSnapshot(), [&](const Row& row) {
    return DatumGetInt16(row[section_column]) == section &&
           test({.entry = row.tuple->t_self,
                 .row = *reinterpret_cast<ItemPointer>(DatumGetPointer(row[row_column])),
                 .section = section,
                 .hash = hash,
                 .packed = row[values_column]});
  });
}

Values Ledger::view_row(ItemPointerData address) {
  if (!table_tuple_fetch_row_version(view_, &address, GetActiveSnapshot(), read_))
    elog(ERROR, "materialized view \"%s\" lacks a row that its ledger has", RelationGetRelationName(view_));
  return read_slot(read_, values_);
}

void Ledger::each_view_row(FunctionRef<void(ItemPointerData, Values)> visit) {
  TableScanDesc scan = table_beginscan(view_, GetActiveSnapshot(), 0, nullptr);
  while (table_scan_getnextslot(scan, ForwardScanDirection, read_)) {
    CHECK_FOR_INTERRUPTS();
    visit(read_->tts_tid, read_slot(read_, values_));
  }
  table_endscan(scan);
}

ItemPointerData Ledger::write_row(ItemPointerData old, Values values) const {
  ResetPerTupleExprContext(executor_);
  store_values(written_, values);
  compat::write_with_indexes(target_, executor_, ItemPointerIsValid(&old) ? &old : nullptr, written_);
  return written_->tts_tid;
}

void Ledger::apply(const Edit& edit) const {
  Edit done = edit;
  done.row = edit.new_row ? write_row(edit.row, *edit.new_row) : ItemPointerData{};
  if (!edit.new_row && ItemPointerIsValid(&edit.row)) remove_row(edit.row);
  if (!ItemPointerIsValid(&edit.entry)) return edit.stays ? add_entry(done) : void();
  if (!edit.stays) return entries_.remove(edit.entry);
  entries_.update(edit.entry, edit.hash, {Int16GetDatum(edit.section), PointerGetDatum(&done.row), edit.packed});
}

void Ledger::add_entry(const Edit& edit) const {
  entries_.insert(edit.hash, {Int16GetDatum(edit.section), PointerGetDatum(&edit.row), edit.packed},
                  GetCurrentCommandId(true));
}

void Ledger::remove_row(ItemPointerData address) const {
  simple_table_tuple_delete(view_, &address, GetActiveSnapshot());
}

void Ledger::remove_all_entries() const { entries_.remove_all(GetActiveSnapshot()); }

}  // namespace pg::live
