#include "pg/entry/explain.h"

#include "pg/autopilot/pilot.h"
#include "pg/compat/explain_hook.h"
#include "pg/control/rule_list.h"
#include "pg/entry/plan_choice.h"

extern "C" {
#include "utils/memutils.h"
}

namespace pg {
namespace {

// A PlannedStmt has no field for extensions, so the verdict is stored as PlanInvalItems with these cache ids. No
// catalog cache has such an id, so the plan cache copies the items and never matches them.
constexpr int planner_note = -0x4f50;
constexpr int overridden_rule_note = -0x4f51;
constexpr int hint_report_note = -0x4f48;  // Each holds the next four bytes of the text.

void add_note(PlannedStmt* statement, int kind, std::size_t value) {
  PlanInvalItem* note = makeNode(PlanInvalItem);
  note->cacheId = kind;
  note->hashValue = static_cast<uint32>(value);
  statement->invalItems = lappend(statement->invalItems, note);
}

// The plan's report on its hints. It is valid until the next call, as a note may have to outlast its plan.
const char* stored_hint_report(const PlannedStmt* statement) {
  static StringInfo report = nullptr;
  if (report == nullptr) {
    MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
    report = makeStringInfo();
    MemoryContextSwitchTo(caller);
  }
  resetStringInfo(report);
  for (const PlanInvalItem* note : each<PlanInvalItem>(statement->invalItems)) {
    if (note->cacheId == hint_report_note)
      appendBinaryStringInfo(report, reinterpret_cast<const char*>(&note->hashValue), sizeof note->hashValue);
  }
  return report->data;
}

// The verdict that note_verdict has stored in a plan, in the form that compat::ExplainHook needs.
struct VerdictNote {
  Verdict verdict;
  std::optional<ir::autopilot::Contest> contest;  // If autopilot has overruled the usual choice.
  const char* hint_report;

  static std::optional<VerdictNote> of(const PlannedStmt* statement) {
    statement = running_in_place_of(statement);
    const auto logbook = autopilot::logbook_of(statement);
    const bool is_chosen = logbook && logbook->contest.has_corrected();
    ir::RuleMask rules;
    for (const PlanInvalItem* note : each<PlanInvalItem>(statement->invalItems)) {
      if (note->cacheId == overridden_rule_note) rules.set(note->hashValue);
      if (note->cacheId != planner_note) continue;
      return VerdictNote{
          {static_cast<PlannedBy>(note->hashValue >> 8), static_cast<Reason>(note->hashValue & 0xff), rules},
          is_chosen ? std::optional(logbook->contest) : std::nullopt,
          stored_hint_report(statement)};
    }
    return std::nullopt;
  }

  void show(FunctionRef<void(const char*, const char*)> property) const {
    property("Optimizer", describe(verdict));
    if (contest) property("Optimizer Autopilot", autopilot::explain_choice(*contest));
    if (verdict.overridden_rules.any())
      property("Optimizer Override", psprintf("disabled %s", rule_names(verdict.overridden_rules)));
    int number = 0;
    for (const char* line = hint_report; const char* end = strchr(line, '\n'); line = end + 1)
      property(psprintf("Hint %d", ++number), pnstrdup(line, end - line));
  }
};

}  // namespace

void note_verdict(PlannedStmt* statement, const Verdict& verdict, std::string_view hint_report) {
  for (std::size_t start = 0; start < hint_report.size(); start += sizeof(uint32)) {
    uint32 bytes = 0;
    hint_report.copy(reinterpret_cast<char*>(&bytes), sizeof bytes, start);
    add_note(statement, hint_report_note, bytes);
  }
  const ir::RuleMask& rules = verdict.overridden_rules;
  for (std::size_t index = 0; rules.any() && index < rules.size(); ++index) {
    if (rules.test(index)) add_note(statement, overridden_rule_note, index);
  }
  add_note(statement, planner_note, static_cast<uint32>(verdict.planner) << 8 | static_cast<uint32>(verdict.reason));
}

void install_explain_hooks() { compat::ExplainHook<VerdictNote>::install(); }

}  // namespace pg
