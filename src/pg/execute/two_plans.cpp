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

}  // namespace pg
