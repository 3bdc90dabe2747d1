// The verdict on a statement: which planner planned it, and why. EXPLAIN and `optimizer.stats` show it.
#pragma once

#include "pg/control/other_hooks.h"
#include "pg/server.h"
#include "rule_api/registry.h"

namespace pg {

enum class PlannedBy : std::uint8_t {
  cascades,
  mixed,       // The optimizer, except for a query block that it handed to the stock planner.
  postgres,    // The stock planner, because the statement was bypassed or fell back.
  overridden,  // The stock planner, because an override asks for it.
  autopilot,   // The stock planner, because its plan has proved faster.
};

struct Verdict {
  PlannedBy planner = PlannedBy::cascades;
  Reason reason{};  // Set only for `mixed` and `postgres`.
  ir::RuleMask overridden_rules;
  bool is_steered = false;  // A hint was used, from any origin.
};

// Returns the verdict as the text of EXPLAIN's `Optimizer` line.
inline const char* describe(const Verdict& verdict) {
  if (verdict.planner == PlannedBy::cascades) return "cascades";
  if (verdict.planner == PlannedBy::overridden) return "postgres (override)";
  if (verdict.planner == PlannedBy::autopilot) return "postgres (autopilot)";
  if (verdict.reason == Reason::other_hook)
    return psprintf("postgres (%s: %s)", ir::describe(verdict.reason), incompatible_hooks());
  return psprintf("%s (%s)", verdict.planner == PlannedBy::mixed ? "mixed" : "postgres", ir::describe(verdict.reason));
}

}  // namespace pg
