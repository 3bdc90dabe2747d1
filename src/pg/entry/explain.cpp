#include "pg/entry/explain.h"

#include "pg/control/rule_list.h"

extern "C" {
#include "commands/explain.h"
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#else
#include "commands/defrem.h"
#include "executor/executor.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#endif
}

namespace pg {
namespace {

// A PlannedStmt has no field for extensions. A note is a dependency on a catalog cache that does not exist, which
// the plan cache carries along and never matches.
constexpr int planner_note = -0x4f50;
constexpr int overridden_rule_note = -0x4f51;

void add_note(PlannedStmt* statement, int kind, std::size_t value) {
  PlanInvalItem* note = makeNode(PlanInvalItem);
  note->cacheId = kind;
  note->hashValue = static_cast<uint32>(value);
  statement->invalItems = lappend(statement->invalItems, note);
}

std::optional<Verdict> noted_verdict(const PlannedStmt* statement) {
  ir::RuleMask rules;
  for (const PlanInvalItem* note : each<PlanInvalItem>(statement->invalItems)) {
    if (note->cacheId == overridden_rule_note) rules.set(note->hashValue);
    if (note->cacheId != planner_note) continue;
    return Verdict{static_cast<PlannedBy>(note->hashValue >> 8), static_cast<Reason>(note->hashValue & 0xff), rules};
  }
  return std::nullopt;
}

void show(const std::optional<Verdict>& verdict, FunctionRef<void(const char*, const char*)> property) {
  if (!verdict) return;
  property("Optimizer", describe(*verdict));
  if (verdict->overridden_rules.any())
    property("Optimizer Override", psprintf("disabled %s", rule_names(verdict->overridden_rules)));
}

#if PG_VERSION_NUM >= 180000

explain_per_plan_hook_type previous_explain = nullptr;

void explain_plan(PlannedStmt* statement, IntoClause* into, ExplainState* state, const char* text, ParamListInfo params,
                  QueryEnvironment* environment) {
  if (previous_explain != nullptr) previous_explain(statement, into, state, text, params, environment);
  show(noted_verdict(statement), [&](const char* name, const char* value) { ExplainPropertyText(name, value, state); });
}

#else

// Before 18 no hook sees both a plan and its EXPLAIN, prepared ones included. So the line is added to the text on its
// way to the client, from the note of the last plan to end, which is the one that was explained.
ProcessUtility_hook_type previous_utility = nullptr;
ExecutorEnd_hook_type previous_end = nullptr;
std::optional<Verdict> last_verdict;

void end_executor(QueryDesc* query) {
  const std::optional<Verdict> verdict = noted_verdict(query->plannedstmt);
  (previous_end != nullptr ? previous_end : standard_ExecutorEnd)(query);
  last_verdict = verdict;
}

struct LineAppender {
  DestReceiver self;
  DestReceiver* target;
  TupleDesc columns;
  std::optional<Verdict> verdict;

  static LineAppender& of(DestReceiver* receiver) { return *reinterpret_cast<LineAppender*>(receiver); }
  static bool receive(TupleTableSlot* row, DestReceiver* receiver) {
    return of(receiver).target->receiveSlot(row, of(receiver).target);
  }
  static void destroy(DestReceiver*) {}

  static void start(DestReceiver* receiver, int operation, TupleDesc columns) {
    of(receiver).columns = columns;
    of(receiver).verdict = last_verdict;
    of(receiver).target->rStartup(of(receiver).target, operation, columns);
  }

  static void shut_down(DestReceiver* receiver) {
    const LineAppender& appender = of(receiver);
    show(appender.verdict, [&](const char* name, const char* value) {
      TupleTableSlot* row = MakeSingleTupleTableSlot(appender.columns, &TTSOpsVirtual);
      row->tts_values[0] = CStringGetTextDatum(psprintf("%s: %s", name, value));
      row->tts_isnull[0] = false;
      receive(ExecStoreVirtualTuple(row), receiver);
      ExecDropSingleTupleTableSlot(row);
    });
    appender.target->rShutdown(appender.target);
  }
};

bool is_text_explain(Node* statement) {
  if (!IsA(statement, ExplainStmt)) return false;
  bool text = true;
  for (DefElem* option : each<DefElem>(as<ExplainStmt>(statement)->options)) {
    if (strcmp(option->defname, "format") == 0) text = strcmp(defGetString(option), "text") == 0;
  }
  return text;
}

void process_utility(PlannedStmt* statement, const char* text, bool read_only, ProcessUtilityContext context,
                     ParamListInfo params, QueryEnvironment* environment, DestReceiver* destination,
                     QueryCompletion* completion) {
  LineAppender appender{
      {LineAppender::receive, LineAppender::start, LineAppender::shut_down, LineAppender::destroy, destination->mydest},
      destination};
  if (is_text_explain(statement->utilityStmt)) {
    last_verdict.reset();
    destination = &appender.self;
  }
  (previous_utility != nullptr ? previous_utility : standard_ProcessUtility)(
      statement, text, read_only, context, params, environment, destination, completion);
}

#endif

}  // namespace

void note_verdict(PlannedStmt* statement, const Verdict& verdict) {
  const ir::RuleMask& rules = verdict.overridden_rules;
  for (std::size_t index = 0; rules.any() && index < rules.size(); ++index) {
    if (rules.test(index)) add_note(statement, overridden_rule_note, index);
  }
  add_note(statement, planner_note, static_cast<uint32>(verdict.planner) << 8 | static_cast<uint32>(verdict.reason));
}

void install_explain_hooks() {
#if PG_VERSION_NUM >= 180000
  previous_explain = std::exchange(explain_per_plan_hook, explain_plan);
#else
  previous_utility = std::exchange(ProcessUtility_hook, process_utility);
  previous_end = std::exchange(ExecutorEnd_hook, end_executor);
#endif
}

}  // namespace pg
