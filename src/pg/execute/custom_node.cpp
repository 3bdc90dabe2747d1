#include "pg/execute/custom_node.h"

namespace pg {

void move_targets_to_scan_row(CustomScan* node) {
  node->custom_scan_tlist = std::exchange(node->scan.plan.targetlist, NIL);
  for (TargetEntry* entry : each<TargetEntry>(node->custom_scan_tlist)) {
    Var* var = makeVarFromTargetEntry(INDEX_VAR, entry);
    var->varnosyn = 0;
    var->varattnosyn = 0;
    node->scan.plan.targetlist =
        lappend(node->scan.plan.targetlist, makeTargetEntry(as<Expr>(var), entry->resno, nullptr, false));
  }
}

TupleTableSlot* as_scan_row(ScanState* node, TupleTableSlot* row) {
  TupleTableSlot* own = ExecClearTuple(node->ss_ScanTupleSlot);
  if (TupIsNull(row)) return own;
  const int columns = own->tts_tupleDescriptor->natts;
  slot_getsomeattrs(row, columns);
  std::copy_n(row->tts_values, columns, own->tts_values);
  std::copy_n(row->tts_isnull, columns, own->tts_isnull);
  return ExecStoreVirtualTuple(own);
}

TupleTableSlot* scan_with(CustomScanState* node, ExecScanAccessMtd next) {
  if (node->ss.ps.ps_ProjInfo == nullptr && node->ss.ps.qual == nullptr) return next(&node->ss);
  return ExecScan(&node->ss, next, [](ScanState*, TupleTableSlot*) { return true; });
}

}  // namespace pg
