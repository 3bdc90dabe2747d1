// The library's entry point, `_PG_init`, and the planner hook.
#include "pg/entry/hook.h"

#include "pg/autopilot/pilot.h"
#include "pg/autopilot/shared_area.h"
#include "pg/autopilot/trial.h"
#include "pg/batch/plans.h"
#include "pg/control/other_hooks.h"
#include "pg/control/overrides.h"
#include "pg/control/settings.h"
#include "pg/emit/registry.h"
#include "pg/entry/cheap_plan.h"
#include "pg/entry/counters.h"
#include "pg/entry/explain.h"
#include "pg/entry/key_lookup.h"
#include "pg/entry/plan_choice.h"
#include "pg/entry/screen.h"
#include "pg/execute/adaptive_join.h"
#include "pg/execute/budgeted_walk.h"
#include "pg/execute/range_join.h"
#include "pg/execute/recheck.h"
#include "pg/support/effects.h"
#include "pg/support/plan_reset.h"
#include "pg/variants/variants.h"

extern "C" {
#include "access/xact.h"
#include "fmgr.h"

PG_MODULE_MAGIC;
PGDLLEXPORT void _PG_init(void);  // NOLINT(bugprone-reserved-identifier): the server looks for this name.
}

namespace pg {
namespace {

using autopilot::Candidate;

planner_hook_type previous_planner = nullptr;

void report_fallback(const Query* query, const Attempt& attempt) {
  const auto [planner, reason, overridden_rules] = attempt.verdict;
  if (planner != PlannedBy::mixed && planner != PlannedBy::postgres) return;
  // The optimizer leaves these statements to the stock planner by design, so they are not reported as fallbacks.
  if (reason == Reason::simple_statement || reason == Reason::other_hook) return;
  constexpr int levels[] = {DEBUG1, LOG, NOTICE, ERROR, ERROR};
  const int setting = hook_settings().on_fallback;
  const int level = setting == on_fallback_error && !is_read_or_plain_insert(query) ? DEBUG1 : levels[setting];
  ereport(level, (errcode(level == ERROR ? ERRCODE_FEATURE_NOT_SUPPORTED : ERRCODE_SUCCESSFUL_COMPLETION),
                  errmsg("optimizer fell back: %s", ir::describe(reason)),
                  attempt.detail != nullptr ? errdetail("%s", attempt.detail) : 0));
}

// Whether the optimizer would plan a variant of the statement as it did the statement. An override is tied to the
// statement's shape, which a variant does not keep.
bool may_have_variants(const Verdict& verdict) {
  if (verdict.planner == PlannedBy::postgres) return verdict.reason == Reason::simple_statement;
  return verdict.planner != PlannedBy::overridden && verdict.overridden_rules.none();
}

// The verdict on a statement that the optimizer does not look at further.
std::optional<Verdict> ruled_out(const Request& request) {
  if (concerns_other_hook(request.query)) return Verdict{PlannedBy::postgres, Reason::other_hook};
  const auto reason = screen(request.query, request.cursor_options, hook_settings().bypass);
  return reason ? std::optional(Verdict{PlannedBy::postgres, *reason}) : std::nullopt;
}

// A cursor is never timed as a whole, and the statements that a trial calls are part of that trial.
bool may_be_followed(const Request& request) {
  return (request.cursor_options & CURSOR_OPT_FAST_PLAN) == 0 && !IsInParallelMode() && !autopilot::is_in_trial();
}

Attempt search(const Request& request, const ir::RuleMask& disabled) {
  ir::cascades::Clock clock;
  Attempt attempt{.verdict = {.overridden_rules = disabled}};
  const auto fallback = with_run(request, current_steering(disabled), [&](Run& run) {
    attempt.plan = run.emit(run.best_plan(run.normal_form()));
    if (concerns_other_hook(attempt.plan)) throw Unsupported{Reason::other_hook};
    if (const auto reason = run.statement().stock_block) attempt.verdict = {PlannedBy::mixed, *reason, disabled};
  });
  if (fallback) attempt = {nullptr, {PlannedBy::postgres, fallback->reason, disabled}, fallback->detail};
  attempt.ms = clock.elapsed_ms();
  return attempt;
}

Attempt plan_as_usual(const Request& request, const char* text, const Override& override) {
  if (override.use_stock) return {.verdict = {PlannedBy::overridden}};
  // An override that disables rules asks for a plan of ours.
  if (hook_settings().bypass && override.disabled.none() && may_have_cheap_plan(request.query)) {
    PlannedStmt* stock =
        plan_with_stock({deep_copy(request.query), request.cursor_options, request.bound_params}, text);
    if (is_cheap(stock, request.query)) return {stock, {PlannedBy::postgres, Reason::simple_statement}};
  }
  return search(request, override.disabled);
}

Attempt plan_as_chosen(Request request, Candidate candidate) {
  if (candidate == Candidate::stock) return {.verdict = {PlannedBy::autopilot}};
  if (candidate != Candidate::informed) request.observed = {};
  return search(request, {});
}

PlannedStmt* plan_while_off(const Request& request, const char* text) {
  if (!hook_settings().observes || !may_be_followed(request) || ruled_out(request))
    return plan_with_stock(request, text);
  const autopilot::Pilot pilot(request, /*may_correct=*/false);
  PlannedStmt* result = plan_with_stock(request, text);
  pilot.follow(result, Candidate::stock);
  return result;
}

PlannedStmt* plan(Query* query, const char* text, int cursor_options, ParamListInfo bound_params) {
  const Request request{query, cursor_options, bound_params};
  if (!hook_settings().enabled) return plan_while_off(request, text);

  List* classes = hook_settings().adaptive && !reads_one_row(query) ? find_classes(request) : NIL;
  const Attempt attempt = plan_in_full(request, text);
  if (classes != NIL && may_have_variants(attempt.verdict)) attach_classes(attempt.plan, classes);
  if (classes != NIL || autopilot::is_followed(attempt.plan)) make_droppable(attempt.plan);
  return attempt.plan;
}

Attempt completed(Attempt attempt, const Request& request, const char* text) {
  count_statement(attempt.verdict, attempt.ms);
  report_fallback(request.query, attempt);
  if (attempt.plan == nullptr) attempt.plan = plan_with_stock(request, text);
  note_verdict(attempt.plan, attempt.verdict);
  return attempt;
}

}  // namespace

Attempt plan_in_full(const Request& request, const char* text) {
  if (const auto verdict = ruled_out(request)) return completed({.verdict = *verdict}, request, text);
  const Override override = find_override(request.query);
  if (!hook_settings().autopilot || !may_be_followed(request))
    return completed(plan_as_usual(request, text, override), request, text);

  const autopilot::Pilot pilot(request, /*may_correct=*/!override.use_stock && override.disabled.none());
  Request informed = request;
  informed.observed = pilot.observed();
  const std::optional<Candidate> choice = pilot.choice();
  const Attempt attempt =
      completed(choice ? plan_as_chosen(informed, *choice) : plan_as_usual(request, text, override), request, text);
  pilot.follow(attempt.plan,
               attempt.verdict.planner >= PlannedBy::postgres ? Candidate::stock : choice.value_or(Candidate::own));
  return attempt;
}

Attempt plan_with_optimizer(const Request& request, const char* text) {
  if (const auto verdict = ruled_out(request)) return {.verdict = *verdict};
  return plan_as_usual(request, text, find_override(request.query));
}

PlannedStmt* plan_challenger(const Request& request, const char* text, Candidate challenger) {
  PlannedStmt* own = plan_as_chosen(request, challenger).plan;
  return own != nullptr ? own : plan_with_stock(request, text);
}

PlannedStmt* plan_with_stock(const Request& request, const char* text) {
  const planner_hook_type planner = previous_planner != nullptr ? previous_planner : standard_planner;
  return planner(request.query, text, request.cursor_options, request.bound_params);
}

PlannedStmt* plan_with_every_hook(const Request& request, const char* text) {
  if (incompatible_hooks()[0] == '\0') return plan_with_stock(request, text);
  return planner(request.query, text, request.cursor_options, request.bound_params);
}

}  // namespace pg

void _PG_init() {  // NOLINT(bugprone-reserved-identifier)
  pg::require_all_emitters();
  for (const CustomScanMethods* methods : {&pg::budgeted_walk_methods, &pg::adaptive_join_methods,
                                           &pg::outer_rows_methods, &pg::recheck_methods, &pg::range_join_methods})
    RegisterCustomScanMethods(methods);
  for (const CustomScanMethods* methods : pg::batch::all_methods) RegisterCustomScanMethods(methods);
  pg::define_settings();
  pg::install_counters();
  pg::autopilot::request_history_memory();
  pg::install_explain_hooks();
  pg::install_executor_hooks();
  pg::watch_overrides();
  pg::previous_planner = std::exchange(planner_hook, pg::plan);
}
