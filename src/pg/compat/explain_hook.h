// Adds properties to the output of EXPLAIN.
//
// 18 has a hook for the purpose, which works in every format. Before 18 no hook sees both a plan and its EXPLAIN,
// prepared statements included. There, lines are appended to the text format on its way to the client. They describe
// the plan whose executor ended last, which is the plan that was explained.
//
// auto_explain calls no hook for a plan as a whole. On 18 the properties go with its top node. Before, they get a log
// line of their own.
#pragma once

#include "pg/compat/explain.h"

extern "C" {
#include "commands/defrem.h"
#include "executor/executor.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/guc.h"
}

namespace pg::compat {

// Installs the hooks that add a Note's properties to the EXPLAIN of each plan that has one.
//
// `Note` is what to show about one plan. It must not point into the plan, which may be freed first, and must have:
//   static std::optional<Note> of(const PlannedStmt*);
//   void show(FunctionRef<void(const char* name, const char* value)> property) const;
template <class Note>
class ExplainHook {
#if PG_VERSION_NUM >= 180000
 public:
  static void install() {
    previous_explain = std::exchange(explain_per_plan_hook, explain_plan);
    previous_node = std::exchange(explain_per_node_hook, explain_node);
    previous_options = std::exchange(explain_validate_options_hook, mark_command);
  }

 private:
  static void mark_command(ExplainState* state, List* options, ParseState* parser) {
    if (previous_options != nullptr) previous_options(state, options, parser);
    SetExplainExtensionState(state, GetExplainExtensionId("optimizer"), state);
  }

  static void explain_node(PlanState* node, List* ancestors, const char* relationship, const char* name,
                           ExplainState* state) {
    if (previous_node != nullptr) previous_node(node, ancestors, relationship, name, state);
    if (ancestors != NIL || GetExplainExtensionState(state, GetExplainExtensionId("optimizer")) != nullptr) return;
    if (const std::optional<Note> note = Note::of(state->pstmt))
      note->show([&](const char* label, const char* value) { ExplainPropertyText(label, value, state); });
  }

  static void explain_plan(PlannedStmt* statement, IntoClause* into, ExplainState* state, const char* text,
                           ParamListInfo params, QueryEnvironment* environment) {
    if (previous_explain != nullptr) previous_explain(statement, into, state, text, params, environment);
    if (const std::optional<Note> note = Note::of(statement))
      note->show([&](const char* name, const char* value) { ExplainPropertyText(name, value, state); });
  }

  static inline explain_per_plan_hook_type previous_explain = nullptr;
  static inline explain_per_node_hook_type previous_node = nullptr;
  static inline explain_validate_options_hook_type previous_options = nullptr;
#else
 public:
  static void install() {
    previous_utility = std::exchange(ProcessUtility_hook, process_utility);
    previous_end = std::exchange(ExecutorEnd_hook, end_executor);
  }

 private:
  static bool is_auto_explained(QueryDesc* query) {
    const char* least_ms =
        query->totaltime != nullptr ? GetConfigOption("auto_explain.log_min_duration", true, false) : nullptr;
    if (least_ms == nullptr || least_ms[0] == '-') return false;
    InstrEndLoop(query->totaltime);
    return query->totaltime->total * 1000 >= strtod(least_ms, nullptr);
  }

  static void end_executor(QueryDesc* query) {
    const std::optional<Note> note = Note::of(query->plannedstmt);
    if (note && is_auto_explained(query)) {
      note->show([](const char* name, const char* value) { ereport(LOG, (errmsg("%s: %s", name, value))); });
    }
    (previous_end != nullptr ? previous_end : standard_ExecutorEnd)(query);
    last_note = note;
  }

  // Forwards EXPLAIN's rows to `target`, and then sends one more row for each property.
  struct LineAppender {
    DestReceiver self;
    DestReceiver* target;
    TupleDesc columns;
    std::optional<Note> note;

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
      const auto send_line = [&](const char* name, const char* value) {
        TupleTableSlot* row = MakeSingleTupleTableSlot(appender.columns, &TTSOpsVirtual);
        row->tts_values[0] = CStringGetTextDatum(psprintf("%s: %s", name, value));
        row->tts_isnull[0] = false;
        receive(ExecStoreVirtualTuple(row), receiver);
        ExecDropSingleTupleTableSlot(row);
      };
      if (appender.note) appender.note->show(send_line);
      appender.target->rShutdown(appender.target);
    }
  };

  static bool is_text_explain(Node* statement) {
    if (!IsA(statement, ExplainStmt)) return false;
    bool text = true;
    for (DefElem* option : each<DefElem>(as<ExplainStmt>(statement)->options)) {
      if (strcmp(option->defname, "format") == 0) text = strcmp(defGetString(option), "text") == 0;
    }
    return text;
  }

  static void process_utility(PlannedStmt* statement, const char* text, bool read_only, ProcessUtilityContext context,
                              ParamListInfo params, QueryEnvironment* environment, DestReceiver* destination,
                              QueryCompletion* completion) {
    LineAppender appender{{LineAppender::receive, LineAppender::start, LineAppender::shut_down, LineAppender::destroy,
                           destination->mydest},
                          destination};
    if (is_text_explain(statement->utilityStmt)) {
      last_note.reset();
      destination = &appender.self;
    }
    (previous_utility != nullptr ? previous_utility : standard_ProcessUtility)(
        statement, text, read_only, context, params, environment, destination, completion);
  }

  static inline ProcessUtility_hook_type previous_utility = nullptr;
  static inline ExecutorEnd_hook_type previous_end = nullptr;
  static inline std::optional<Note> last_note;
#endif
};

}  // namespace pg::compat
