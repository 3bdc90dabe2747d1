#include "pg/debug/debug.h"

#include "pg/debug/faults.h"
#include "pg/debug/plan_check.h"
#include "pipeline/verifier.h"

extern "C" {
#include "utils/guc.h"
}

namespace pg {
namespace {

bool verify = false;

}  // namespace

void define_debug_settings() {
  DefineCustomBoolVariable("optimizer.verify", "For tests: checks the tree after every rule, and the finished plan.",
                           nullptr, &verify, false, PGC_USERSET, GUC_NOT_IN_SAMPLE, nullptr, nullptr, nullptr);
  define_fault_settings();
}

ir::Steering verified(ir::Steering steering, const ir::Builder& build) {
  if (verify) steering.tracer = ir::make<ir::Verifier>(build, steering.tracer);
  return steering;
}

PlannedStmt* verified(PlannedStmt* statement) {
  if (verify) check_plan(statement);
  return statement;
}

}  // namespace pg
