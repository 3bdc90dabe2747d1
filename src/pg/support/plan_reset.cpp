#include "pg/support/plan_reset.h"

#include "pg/compat/guc.h"

extern "C" {
#include "utils/plancache.h"
}

namespace pg {

// The server pushes the old value before it calls an assign hook, and pops it only after it has restored it.
void reset_plans_for(const char* setting) {
  const config_generic* record = compat::find_setting(setting);
  if (record == nullptr || record->stack == nullptr || record->stack->state != GUC_SAVE) ResetPlanCache();
}

}  // namespace pg
