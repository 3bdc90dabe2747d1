#include "pg/support/plan_reset.h"

#include "pg/compat/guc.h"

extern "C" {
#include "utils/inval.h"
#include "utils/plancache.h"
#include "utils/syscache.h"
}

namespace pg {

// The server pushes the old value before it calls an assign hook, and pops it only after it has restored it.
void reset_plans_for(const char* setting) {
  const config_generic* record = compat::find_setting(setting);
  if (record == nullptr || record->stack == nullptr || record->stack->state != GUC_SAVE) ResetPlanCache();
}

// The plan is made to depend on a function that does not exist, and whose change only this connection hears of.
void make_droppable(PlannedStmt* plan) {
  static uint32 last_hash = 0;
  PlanInvalItem* item = makeNode(PlanInvalItem);
  item->cacheId = PROCOID;
  item->hashValue = ++last_hash | 1U << 31;  // Zero would stand for every function.
  plan->invalItems = lappend(plan->invalItems, item);
}

void drop_cached(const PlannedStmt* plan) {
  const auto* item = plan->invalItems == NIL ? nullptr : static_cast<const PlanInvalItem*>(llast(plan->invalItems));
  if (item != nullptr && item->cacheId == PROCOID) CallSyscacheCallbacks(PROCOID, item->hashValue);
}

}  // namespace pg
