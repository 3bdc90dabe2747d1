// The library's entry point, and the planner hook.
#include "pg/explain.h"
#include "pg/run.h"
#include "pg/screen.h"
#include "pg/settings.h"

extern "C" {
#include "fmgr.h"

PG_MODULE_MAGIC;
PGDLLEXPORT void _PG_init(void);  // NOLINT(bugprone-reserved-identifier): the server looks for this name.
}

namespace pg {
namespace {

planner_hook_type previous_planner = nullptr;

void report(const Query* query, const Fallback& fallback) {
  // Nobody expects us to plan these, so they are no cause for a message.
  if (ir::contains(Span<Reason>{Reason::simple_statement, Reason::row_locks, Reason::modifying_cte}, fallback.reason))
    return;
  if (query->commandType != CMD_SELECT) return;
  constexpr int levels[] = {DEBUG1, LOG, NOTICE, ERROR};
  const int level = levels[hook_settings().on_fallback];
  ereport(level, (errcode(level == ERROR ? ERRCODE_FEATURE_NOT_SUPPORTED : ERRCODE_SUCCESSFUL_COMPLETION),
                  errmsg("optimizer fell back: %s", ir::describe(fallback.reason)),
                  fallback.detail != nullptr ? errdetail("%s", fallback.detail) : 0));
}

PlannedStmt* plan(Query* query, const char* text, int cursor_options, ParamListInfo bound_params) {
  const planner_hook_type stock_planner = previous_planner != nullptr ? previous_planner : standard_planner;
  if (!hook_settings().enabled) return stock_planner(query, text, cursor_options, bound_params);

  PlannedStmt* result = nullptr;
  std::optional<Reason> stock_block;
  std::optional<Fallback> fallback;
  if (const auto reason = screen(query, cursor_options, hook_settings().bypass)) {
    fallback = Fallback{*reason};
  } else {
    fallback = with_run({query, cursor_options, bound_params}, {disabled_rules()}, [&](Run& run) {
      result = run.emit(run.best_plan(run.normal_form()));
      stock_block = run.statement().stock_block;
    });
  }

  if (fallback) {
    report(query, *fallback);
    result = stock_planner(query, text, cursor_options, bound_params);
    note_planner(result, PlannedBy::postgres, fallback->reason);
  } else if (stock_block) {
    report(query, {*stock_block});
    note_planner(result, PlannedBy::mixed, *stock_block);
  } else {
    note_planner(result, PlannedBy::cascades);
  }
  return result;
}

}  // namespace
}  // namespace pg

void _PG_init() {  // NOLINT(bugprone-reserved-identifier)
  pg::define_settings();
  pg::install_explain_hooks();
  pg::previous_planner = std::exchange(planner_hook, pg::plan);
}
