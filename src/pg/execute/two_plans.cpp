#include "pg/execute/two_plans.h"

namespace pg {

void TwoPlans::begin(EState* estate, int executor_flags) {
  flags = executor_flags & ~(EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK);
  scan.ss.ps.lefttree = ExecInitNode(scan.ss.ps.plan->lefttree, estate, flags);
  if ((flags & EXEC_FLAG_EXPLAIN_ONLY) != 0 || estate->es_instrument != 0) second();
}

PlanState* TwoPlans::second() {
  PlanState& self = scan.ss.ps;
  if (self.righttree == nullptr) {
    MemoryContext caller = MemoryContextSwitchTo(self.state->es_query_cxt);
    self.righttree = ExecInitNode(self.plan->righttree, self.state, flags);
    MemoryContextSwitchTo(caller);
  }
  return self.righttree;
}

void TwoPlans::end() {
  ExecEndNode(scan.ss.ps.lefttree);
  ExecEndNode(scan.ss.ps.righttree);
}

void TwoPlans::explain_choices(const char* first_label, const char* second_label, ExplainState* explain) const {
  if (!explain->analyze) return;
  ExplainPropertyInteger(first_label, nullptr, choices[0], explain);
  ExplainPropertyInteger(second_label, nullptr, choices[1], explain);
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
