#include "pg/execute/budgeted_walk.h"

#include "pg/execute/scan_meter.h"

extern "C" {
#include "executor/instrument.h"
}

namespace pg {
namespace {

// A walk that keeps promising to end is given up all the same after this many times the safe plan's cost.
constexpr double longest_walk = 2;

struct WalkState {
  enum class Stage : std::uint8_t { unstarted, walked, switched };

  TwoPlans plans;
  WalkSettings settings;
  ScanMeter meter;
  const LimitState* limit;  // The walk's Limit, which counts the rows found so far.
  Tuplestorestate* held;    // The walk's rows.
  TupleTableSlot* held_row;
  Stage stage;
  double row_work;          // The work of the rows that the scans have examined.
  double page_work_before;  // The connection's `page_work` when the walk began.

  // The work of all the page accesses of this connection so far.
  double page_work() const {
    const auto hits = static_cast<double>(pgBufferUsage.shared_blks_hit + pgBufferUsage.local_blks_hit);
    const auto reads = static_cast<double>(pgBufferUsage.shared_blks_read + pgBufferUsage.local_blks_read);
    return (hits + reads) * settings.page_cost + reads * settings.read_cost;
  }

  // Past its budget, the walk goes on only while the rest of it, at the rate so far, costs less than the safe plan.
  bool may_examine_row(bool is_driving) {
    row_work += is_driving ? settings.row_cost : settings.other_row_cost;
    if (!is_driving) return true;
    const double work = row_work + page_work() - page_work_before;
    if (work <= settings.budget) return true;
    if (limit->noCount || work > longest_walk * settings.safe_cost) return false;
    const auto found = static_cast<double>(limit->position);
    const double wanted = static_cast<double>(limit->offset) + static_cast<double>(limit->count);
    return work * (wanted - found) < settings.safe_cost * found;
  }

  void walk() {
    row_work = 0;
    page_work_before = page_work();
    const bool is_complete = meter.run([&](TupleTableSlot* row) { tuplestore_puttupleslot(held, row); });
    stage = is_complete ? Stage::walked : Stage::switched;
    ++plans.choices[is_complete ? 0 : 1];
  }
};

void begin_walk(CustomScanState* node, EState* estate, int flags) {
  auto* state = as<WalkState>(node);
  state->plans.begin(estate, flags);
  state->settings = stored_settings<WalkSettings>(node);
  if ((flags & EXEC_FLAG_EXPLAIN_ONLY) != 0) return;

  const PlanState* top = state->plans.first();
  while (!IsA(top, LimitState)) top = top->lefttree;
  state->limit = as<LimitState>(top);
  state->meter.attach(
      state->plans.first(),
      [](void* owner, bool is_driving) { return static_cast<WalkState*>(owner)->may_examine_row(is_driving); }, state);
  state->held = tuplestore_begin_heap(/*randomAccess=*/false, /*interXact=*/false, work_mem);
  state->held_row = ExecInitExtraTupleSlot(estate, ExecGetResultType(state->plans.first()), &TTSOpsMinimalTuple);
}

TupleTableSlot* next_of_walk(ScanState* node) {
  auto* state = as<WalkState>(node);
  if (state->stage == WalkState::Stage::unstarted) state->walk();
  if (state->stage == WalkState::Stage::switched) return as_scan_row(node, ExecProcNode(state->plans.second()));
  tuplestore_gettupleslot(state->held, /*forward=*/true, /*copy=*/false, state->held_row);
  return as_scan_row(node, state->held_row);
}

// Without new parameters the same plan supplies the rows again, so that ties fall the same way.
void rescan_walk(CustomScanState* node) {
  auto* state = as<WalkState>(node);
  const auto restart = [](PlanState* plan) {
    if (plan != nullptr && plan->chgParam == nullptr) ExecReScan(plan);
  };
  restart(node->ss.ps.righttree);
  ExecClearTuple(state->held_row);
  if (node->ss.ps.chgParam == nullptr) return tuplestore_rescan(state->held);
  restart(state->plans.first());
  tuplestore_clear(state->held);
  state->stage = WalkState::Stage::unstarted;
}

void end_walk(CustomScanState* node) {
  auto* state = as<WalkState>(node);
  state->plans.end();
  if (state->held != nullptr) tuplestore_end(state->held);
}

void explain_walk(CustomScanState* node, List*, ExplainState* explain) {
  const auto* state = as<WalkState>(node);
  if (explain->costs) ExplainPropertyFloat("Budget", nullptr, state->settings.budget, 2, explain);
  state->plans.explain_choices("Walks Finished", "Walks Abandoned", explain);
}

const CustomExecMethods walk_execution{
    .CustomName = "Budgeted Walk",
    .BeginCustomScan = begin_walk,
    .ExecCustomScan = [](CustomScanState* node) { return scan_with(node, next_of_walk); },
    .EndCustomScan = end_walk,
    .ReScanCustomScan = rescan_walk,
    .ExplainCustomScan = explain_walk,
};

}  // namespace

const CustomScanMethods budgeted_walk_methods{"Budgeted Walk",
                                              [](CustomScan*) { return new_custom_state<WalkState>(walk_execution); }};

}  // namespace pg
