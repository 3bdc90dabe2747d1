#include "pg/execute/adaptive_join.h"

namespace pg {
namespace {

struct AdaptiveJoinState {
  TwoPlans plans;
  AdaptiveJoinSettings settings;
  PlanState* outer;  // Computes the outer rows. The first plan's Outer Rows node starts and ends it.
  Tuplestorestate* buffer;
  TupleTableSlot* buffered_row;
  int64 rows_buffered;  // Those that have not been read back yet.
  bool outer_has_ended;
  PlanState* chosen;  // Null until the rows have been counted.
  bool runs_first_plan;

  void choose() {
    while (rows_buffered <= settings.threshold && !outer_has_ended) {
      TupleTableSlot* row = ExecProcNode(outer);
      outer_has_ended = TupIsNull(row);
      if (outer_has_ended) break;
      tuplestore_puttupleslot(buffer, row);
      ++rows_buffered;
    }
    const bool is_expected = outer_has_ended != settings.expects_many;
    ++plans.choices[is_expected ? 0 : 1];
    chosen = is_expected ? plans.first() : plans.second();
    runs_first_plan = is_expected;
  }

  TupleTableSlot* next_outer_row() {
    if (rows_buffered == 0) return outer_has_ended ? nullptr : ExecProcNode(outer);
    --rows_buffered;
    tuplestore_gettupleslot(buffer, /*forward=*/true, /*copy=*/false, buffered_row);
    return buffered_row;
  }
};

struct OuterRowsState {
  CustomScanState scan;
  AdaptiveJoinState* join;
};

void begin_join(CustomScanState* node, EState* estate, int flags) {
  auto* state = as<AdaptiveJoinState>(node);
  state->settings = stored_settings<AdaptiveJoinSettings>(node);
  estate->es_param_exec_vals[state->settings.param].value = PointerGetDatum(state);
  state->plans.begin(estate, flags);
  state->buffer = tuplestore_begin_heap(/*randomAccess=*/false, /*interXact=*/false, work_mem);
  state->buffered_row = ExecInitExtraTupleSlot(estate, ExecGetResultType(state->outer), &TTSOpsMinimalTuple);
}

TupleTableSlot* next_of_join(ScanState* node) {
  auto* state = as<AdaptiveJoinState>(node);
  if (state->chosen == nullptr) state->choose();
  TupleTableSlot* row = ExecProcNode(state->chosen);
  return is_batch_token(row) ? row : as_scan_row(node, row);
}

// Restarts the outer rows. A plan is rescanned when it is next run, and keeps nothing that it built from them.
void rescan_join(CustomScanState* node) {
  auto* state = as<AdaptiveJoinState>(node);
  if (node->ss.ps.chgParam != nullptr) UpdateChangedParamSet(state->outer, node->ss.ps.chgParam);
  if (state->outer->chgParam == nullptr) ExecReScan(state->outer);
  for (PlanState* plan : {node->ss.ps.lefttree, node->ss.ps.righttree}) {
    if (plan != nullptr) plan->chgParam = bms_add_member(plan->chgParam, state->settings.param);
  }
  ExecClearTuple(state->buffered_row);
  tuplestore_clear(state->buffer);
  state->rows_buffered = 0;
  state->outer_has_ended = false;
  state->chosen = nullptr;
  state->runs_first_plan = false;
}

void end_join(CustomScanState* node) {
  auto* state = as<AdaptiveJoinState>(node);
  state->plans.end();
  tuplestore_end(state->buffer);
}

void explain_join(CustomScanState* node, List*, ExplainState* explain) {
  const auto* state = as<AdaptiveJoinState>(node);
  const bool expects_many = state->settings.expects_many;
  if (explain->costs) ExplainPropertyInteger("Threshold", "rows", state->settings.threshold, explain);
  const char* const labels[] = {"Runs With Few Rows", "Runs With Many Rows"};
  state->plans.explain_choices(labels[expects_many ? 1 : 0], labels[expects_many ? 0 : 1], explain);
}

// The outer plan's state goes into `custom_ps`, where EXPLAIN finds it but a rescan of this node does not. It is the
// join that restarts it, before it counts.
void begin_outer_rows(CustomScanState* node, EState* estate, int flags) {
  const auto* plan = as<CustomScan>(node->ss.ps.plan);
  const Datum shared = estate->es_param_exec_vals[nth<Param>(plan->custom_exprs, 0)->paramid].value;
  auto* join = as<OuterRowsState>(node)->join = reinterpret_cast<AdaptiveJoinState*>(DatumGetPointer(shared));
  if (plan->scan.plan.lefttree == nullptr) return;
  join->outer = ExecInitNode(plan->scan.plan.lefttree, estate, flags & ~EXEC_FLAG_REWIND);
  node->custom_ps = list_make1(join->outer);
}

TupleTableSlot* next_of_outer_rows(ScanState* node) {
  TupleTableSlot* row = as<OuterRowsState>(node)->join->next_outer_row();
  return is_batch_token(row) ? row : as_scan_row(node, row);
}

void end_outer_rows(CustomScanState* node) {
  for (PlanState* outer : each<PlanState>(node->custom_ps)) ExecEndNode(outer);
}

const CustomExecMethods join_execution{
    .CustomName = "Adaptive Join",
    .BeginCustomScan = begin_join,
    .ExecCustomScan = [](CustomScanState* node) { return scan_with(node, next_of_join); },
    .EndCustomScan = end_join,
    .ReScanCustomScan = rescan_join,
    .ExplainCustomScan = explain_join,
};

const CustomExecMethods outer_rows_execution{
    .CustomName = "Outer Rows",
    .BeginCustomScan = begin_outer_rows,
    .ExecCustomScan = [](CustomScanState* node) { return scan_with(node, next_of_outer_rows); },
    .EndCustomScan = end_outer_rows,
    .ReScanCustomScan = [](CustomScanState*) {},
};

}  // namespace

const bool* first_plan_is_chosen(PlanState* outer_rows) {
  return &as<OuterRowsState>(outer_rows)->join->runs_first_plan;
}

const CustomScanMethods adaptive_join_methods{
    "Adaptive Join", [](CustomScan*) { return new_custom_state<AdaptiveJoinState>(join_execution); }};
const CustomScanMethods outer_rows_methods{
    "Outer Rows", [](CustomScan*) { return new_custom_state<OuterRowsState>(outer_rows_execution); }};

}  // namespace pg
