#include "pg/execute/recheck_ctes.h"

#include "pg/compat/tree_callbacks.h"

extern "C" {
#include "utils/tuplestore.h"
}

namespace pg {
namespace {

// A node that returns the rows of `original`. That runs in its own memory context, as the recheck's is freed sooner.
PlanState* proxy_for(PlanState* original) {
  PlanState* proxy = &makeNode(ResultState)->ps;
  proxy->state = original->state;
  proxy->lefttree = original;
  proxy->ExecProcNode = [](PlanState* node) {
    MemoryContext caller = MemoryContextSwitchTo(node->state->es_query_cxt);
    TupleTableSlot* row = ExecProcNode(node->lefttree);
    MemoryContextSwitchTo(caller);
    return row;
  };
  return proxy;
}

struct CteConnector {
  EState* recheck;
  const List* outer_ctes;
  CteScanState** leaders;  // The scan that owns each new store, by plan id.

  void connect(CteScanState* scan) const {
    const int id = as<CteScan>(scan->ss.ps.plan)->ctePlanId;
    if (scan->leader->ss.ps.state == recheck || scan->cteplanstate->state != recheck) return;
    if (list_member_int(outer_ctes, id)) {
      scan->cteplanstate = proxy_for(scan->leader->cteplanstate);
    } else if (leaders[id] == nullptr) {
      scan->leader = leaders[id] = scan;
      scan->cte_table = tuplestore_begin_heap(/*randomAccess=*/true, /*interXact=*/false, work_mem);
      tuplestore_set_eflags(scan->cte_table, scan->eflags);
      scan->readptr = 0;
    } else {
      scan->leader = leaders[id];
      scan->readptr = tuplestore_alloc_read_pointer(scan->leader->cte_table, scan->eflags);
    }
  }

  static bool visit(PlanState* node, void* connector) {
    if (node == nullptr) return false;
    if (IsA(node, CteScanState)) static_cast<CteConnector*>(connector)->connect(as<CteScanState>(node));
    return planstate_tree_walker(node, compat::plan_state_callback(visit), connector);
  }
};

}  // namespace

void connect_ctes(EState* recheck, const List* outer_ctes) {
  CteConnector connector{recheck, outer_ctes, new_array<CteScanState*>(list_length(recheck->es_subplanstates) + 1)};
  for (PlanState* subplan : each<PlanState>(recheck->es_subplanstates)) CteConnector::visit(subplan, &connector);
}

}  // namespace pg
