#include "pg/entry/explain.h"

#include "pg/autopilot/pilot.h"
#include "pg/compat/explain_hook.h"
#include "pg/control/rule_list.h"
#include "pg/entry/plan_choice.h"

namespace pg {
namespace {

// A PlannedStmt has no field for extensions, so the verdict is stored as PlanInvalItems with these cache ids. No
// catalog cache has such an id, so the plan cache copies the items and never matches them.
constexpr int planner_note = -0x4f50;
constexpr int overridden_rule_note = -0x4f51;

void add_note(PlannedStmt* statement, int kind, std::size_t value) {
  PlanInvalItem* note = makeNode(PlanInvalItem);
  note->cacheId = kind;
  note->hashValue = static_cast<uint32>(value);
  statement->invalItems = lappend(statement->invalItems, note);
}

// The verdict that note_verdict has stored in a plan, in the form that compat::ExplainHook needs.
struct VerdictNote {
  Verdict verdict;
  std::optional<ir::autopilot::Contest> contest;  // If autopilot has overruled the usual choice.

  static std::optional<VerdictNote> of(const PlannedStmt* statement) {
    statement = running_in_place_of(statement);
    const autopilot::Logbook* logbook = autopilot::logbook_of(statement);
    const bool is_chosen = logbook != nullptr && logbook->contest.has_corrected();
    ir::RuleMask rules;
    for (const PlanInvalItem* note : each<PlanInvalItem>(statement->invalItems)) {
      if (note->cacheId == overridden_rule_note) rules.set(note->hashValue);
      if (note->cacheId != planner_note) continue;
      return VerdictNote{
          {static_cast<PlannedBy>(note->hashValue >> 8), static_cast<Reason>(note->hashValue & 0xff), rules},
          is_chosen ? std::optional(logbook->contest) : std::nullopt};
    }
    return std::nullopt;
  }

  void show(FunctionRef<void(const char*, const char*)> property) const {
    property("Optimizer", describe(verdict));
    if (contest) property("Optimizer Autopilot", autopilot::explain_choice(*contest));
    if (verdict.overridden_rules.any())
      property("Optimizer Override", psprintf("disabled %s", rule_names(verdict.overridden_rules)));
  }
};

}  // namespace

void note_verdict(PlannedStmt* statement, const Verdict& verdict) {
  const ir::RuleMask& rules = verdict.overridden_rules;
  for (std::size_t index = 0; rules.any() && index < rules.size(); ++index) {
    if (rules.test(index)) add_note(statement, overridden_rule_note, index);
  }
  add_note(statement, planner_note, static_cast<uint32>(verdict.planner) << 8 | static_cast<uint32>(verdict.reason));
}

void install_explain_hooks() { compat::ExplainHook<VerdictNote>::install(); }

}  // namespace pg
