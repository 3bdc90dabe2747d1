#include "pg/execute/scan_meter.h"

namespace pg {

// One metered scan, or a grouping above a driving one. Its `filter` is the first member, so that the executor's pointer
// to it is one to the whole.
struct ScanMeter::Scan {
  ExprState filter;
  ExprState* own_filter;
  ExecProcNodeMtd own_next_row;
  ExprStateEvalFunc own_projection;  // Set while the projection is switched off.
  PlanState* node;
  ScanMeter* meter;
  bool is_driving;

  bool may_go_on() const { return meter->observer_(meter->owner_, is_driving) || !is_driving; }
};

namespace {

// The meter whose plan is running. A scan has no field that could lead to it.
ScanMeter* running = nullptr;

Datum project_nothing(ExprState*, ExprContext*, bool*) { return 0; }

}  // namespace

void ScanMeter::attach(PlanState* plan, Observer observer, void* owner) {
  plan_ = plan;
  observer_ = observer;
  owner_ = owner;
  add_scans(plan, /*is_driving=*/true);
}

void ScanMeter::add_scans(PlanState* node, bool is_driving) {
  check_stack_depth();
  if (node == nullptr) return;
  const auto add_all = [&](PlanState** nodes, int count) {
    for (int i = 0; i < count; ++i) add_scans(nodes[i], is_driving);
  };
  switch (nodeTag(node)) {
    case T_SeqScanState:
    case T_IndexScanState:
    case T_IndexOnlyScanState:
    case T_BitmapHeapScanState: return add_scan(node, is_driving);
    case T_AppendState: return add_all(as<AppendState>(node)->appendplans, as<AppendState>(node)->as_nplans);
    case T_MergeAppendState:
      return add_all(as<MergeAppendState>(node)->mergeplans, as<MergeAppendState>(node)->ms_nplans);
    case T_SubqueryScanState: return add_scans(as<SubqueryScanState>(node)->subplan, is_driving);
    // The planner has made sure that these do no harm when their outer input ends early. None keeps rows for a rescan.
    case T_LimitState:
    case T_ResultState:
    case T_ProjectSetState:
    case T_NestLoopState:
    case T_MergeJoinState:
    case T_HashJoinState:
    case T_IncrementalSortState: break;
    case T_UniqueState:
    case T_AggState:
    case T_WindowAggState:
      if (is_driving) intercept(node, next_group);
      break;
    // Another adaptive node meters its own scans, and a parallel scan is not the leader's alone.
    case T_CustomScanState:
    case T_GatherState:
    case T_GatherMergeState: return;
    default: is_driving = false;
  }
  add_scans(node->lefttree, is_driving);
  add_scans(node->righttree, /*is_driving=*/false);
}

ScanMeter::Scan& ScanMeter::intercept(PlanState* node, ExecProcNodeMtd next) {
  const int id = node->plan->plan_node_id;
  if (id >= scan_count_) {
    Scan** fewer = std::exchange(scans_, new_array<Scan*>(2 * id + 1));
    std::copy_n(fewer, std::exchange(scan_count_, 2 * id + 1), scans_);
  }
  Scan* scan = scans_[id] = new_array<Scan>(1);
  scan->node = node;
  scan->meter = this;
  scan->own_next_row = std::exchange(node->ExecProcNodeReal, next);
  return *scan;
}

void ScanMeter::add_scan(PlanState* node, bool is_driving) {
  Scan* scan = &intercept(node, next_row);
  scan->is_driving = is_driving;
  if (node->qual == nullptr) return;
  NodeSetTag(&scan->filter, T_ExprState);
  scan->filter.flags = EEO_FLAG_IS_QUAL;
  scan->filter.evalfunc = test_row;
  scan->own_filter = std::exchange(node->qual, &scan->filter);
}

TupleTableSlot* ScanMeter::next_row(PlanState* node) {
  ScanMeter& meter = *running;
  Scan& scan = *meter.scans_[node->plan->plan_node_id];
  if (scan.own_filter == nullptr && !scan.may_go_on()) meter.is_stopped_ = true;
  if (!scan.is_driving) return scan.own_next_row(node);
  if (meter.is_stopped_) return nullptr;

  TupleTableSlot* row = scan.own_next_row(node);
  if (scan.own_projection != nullptr)
    node->ps_ProjInfo->pi_state.evalfunc = std::exchange(scan.own_projection, nullptr);
  return meter.is_stopped_ ? nullptr : row;
}

TupleTableSlot* ScanMeter::next_group(PlanState* node) {
  const ScanMeter& meter = *running;
  TupleTableSlot* row = meter.is_stopped_ ? nullptr : meter.scans_[node->plan->plan_node_id]->own_next_row(node);
  return meter.is_stopped_ ? nullptr : row;
}

Datum ScanMeter::test_row(ExprState* filter, ExprContext* context, bool* is_null) {
  Scan& scan = *reinterpret_cast<Scan*>(filter);
  if (scan.may_go_on()) return scan.own_filter->evalfunc(scan.own_filter, context, is_null);

  // The row has not been tested, and a policy may hide it, so no expression may see it.
  scan.meter->is_stopped_ = true;
  if (scan.node->ps_ProjInfo != nullptr)
    scan.own_projection = std::exchange(scan.node->ps_ProjInfo->pi_state.evalfunc, project_nothing);
  *is_null = false;
  return BoolGetDatum(true);
}

bool ScanMeter::run(FunctionRef<void(TupleTableSlot*)> receive) {
  is_stopped_ = false;
  ScanMeter* const enclosing = std::exchange(running, this);
  PG_TRY();
  {
    for (TupleTableSlot* row = ExecProcNode(plan_); !TupIsNull(row) && !is_stopped_; row = ExecProcNode(plan_))
      receive(row);
  }
  PG_FINALLY();
  { running = enclosing; }
  PG_END_TRY();
  return !is_stopped_;
}

}  // namespace pg
