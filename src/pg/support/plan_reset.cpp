#include "pg/support/plan_reset.h"

#include "pg/compat/guc.h"

extern "C" {
#include "utils/inval.h"
#include "utils/plancache.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

uint32 changes_of_functions = 0;

}  // namespace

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
  if (item == nullptr || item->cacheId != PROCOID) return;
  const uint32 real_changes = changes_of_functions;
  CallSyscacheCallbacks(PROCOID, item->hashValue);
  changes_of_functions = real_changes;
}

bool calls_users_functions(const PlannedStmt* plan) {
  for (const PlanInvalItem* item : each<PlanInvalItem>(plan->invalItems)) {
    if (item->cacheId == PROCOID && item != llast(plan->invalItems)) return true;
  }
  return false;
}

uint32 function_changes() {
  static bool is_listening = false;
  if (!std::exchange(is_listening, true))
    CacheRegisterSyscacheCallback(
        PROCOID, [](Datum, int, uint32) { ++changes_of_functions; }, 0);
  return changes_of_functions;
}

}  // namespace pg
