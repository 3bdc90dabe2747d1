// Which planner a statement got, and why.
#pragma once

#include "pg/control/other_hooks.h"
#include "pg/server.h"
#include "rule_api/registry.h"

namespace pg {

enum class PlannedBy : std::uint8_t {
  cascades,
  mixed,       // One query block went to the stock planner.
  postgres,    // The statement was bypassed, or fell back.
  overridden,  // The stock planner, on request.
};

struct Verdict {
  PlannedBy planner = PlannedBy::cascades;
  Reason reason{};  // For `mixed` and `postgres`.
  ir::RuleMask overridden_rules;
};

// As EXPLAIN shows it.
inline const char* describe(const Verdict& verdict) {
  if (verdict.planner == PlannedBy::cascades) return "cascades";
  if (verdict.planner == PlannedBy::overridden) return "postgres (override)";
  if (verdict.reason == Reason::other_hook)
    return psprintf("postgres (%s: %s)", ir::describe(verdict.reason), incompatible_hooks());
  return psprintf("%s (%s)", verdict.planner == PlannedBy::mixed ? "mixed" : "postgres", ir::describe(verdict.reason));
}

}  // namespace pg
