#include "pg/explain.h"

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

// A PlannedStmt has no field for extensions. The note is a dependency on a catalog cache that does not exist, which
// the plan cache carries along and never matches.
constexpr int note_cache_id = -0x4f50;

const PlanInvalItem* find_note(const PlannedStmt* statement) {
  const auto* last =
      statement->invalItems == NIL ? nullptr : static_cast<const PlanInvalItem*>(llast(statement->invalItems));
  return last != nullptr && last->cacheId == note_cache_id ? last : nullptr;
}

const char* describe_note(uint32 note) {
  const auto planner = static_cast<PlannedBy>(note >> 8);
  if (planner == PlannedBy::cascades) return "cascades";
  return psprintf("%s (%s)", planner == PlannedBy::mixed ? "mixed" : "postgres",
                  ir::describe(static_cast<Reason>(note & 0xff)));
}

#if PG_VERSION_NUM >= 180000

explain_per_plan_hook_type previous_explain = nullptr;

void explain_plan(PlannedStmt* statement, IntoClause* into, ExplainState* state, const char* text, ParamListInfo params,
                  QueryEnvironment* environment) {
  if (previous_explain != nullptr) previous_explain(statement, into, state, text, params, environment);
  if (const PlanInvalItem* note = find_note(statement))
    ExplainPropertyText("Optimizer", describe_note(note->hashValue), state);
}

#else

// Before 18 no hook sees both a plan and its EXPLAIN, prepared ones included. So the line is added to the text on its
// way to the client, from the note of the last plan to end, which is the one that was explained.
ProcessUtility_hook_type previous_utility = nullptr;
ExecutorEnd_hook_type previous_end = nullptr;
std::optional<uint32> last_note;

void end_executor(QueryDesc* query) {
  const PlanInvalItem* note = find_note(query->plannedstmt);
  (previous_end != nullptr ? previous_end : standard_ExecutorEnd)(query);
  last_note = note != nullptr ? std::optional(note->hashValue) : std::nullopt;
}

struct LineAppender {
  DestReceiver self;
  DestReceiver* target;
  TupleDesc columns;
  std::optional<uint32> note;

  static LineAppender& of(DestReceiver* receiver) { return *reinterpret_cast<LineAppender*>(receiver); }
  static bool receive(TupleTableSlot* row, DestReceiver* receiver) {
    return of(receiver).target->receiveSlot(row, of(receiver).target);
  }
  static void destroy(DestReceiver*) {}

  static void start(DestReceiver* receiver, int operation, TupleDesc columns) {
    of(receiver).columns = columns;
    of(receiver).note = last_note;
    of(receiver).target->rStartup(of(receiver).target, operation, columns);
  }

  static void shut_down(DestReceiver* receiver) {
    const LineAppender& appender = of(receiver);
    if (appender.note) {
      TupleTableSlot* row = MakeSingleTupleTableSlot(appender.columns, &TTSOpsVirtual);
      row->tts_values[0] = CStringGetTextDatum(psprintf("Optimizer: %s", describe_note(*appender.note)));
      row->tts_isnull[0] = false;
      receive(ExecStoreVirtualTuple(row), receiver);
      ExecDropSingleTupleTableSlot(row);
    }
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
    last_note.reset();
    destination = &appender.self;
  }
  (previous_utility != nullptr ? previous_utility : standard_ProcessUtility)(
      statement, text, read_only, context, params, environment, destination, completion);
}

#endif

}  // namespace

void note_planner(PlannedStmt* statement, PlannedBy planner, Reason reason) {
  PlanInvalItem* note = makeNode(PlanInvalItem);
  note->cacheId = note_cache_id;
  note->hashValue = static_cast<uint32>(planner) << 8 | static_cast<uint32>(reason);
  statement->invalItems = lappend(statement->invalItems, note);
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
