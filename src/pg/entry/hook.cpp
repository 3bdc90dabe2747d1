// The library's entry point, `_PG_init`, and the planner hook.
#include "pg/entry/hook.h"

#include "pg/autopilot/pilot.h"
#include "pg/autopilot/shared_area.h"
#include "pg/autopilot/trial.h"
#include "pg/batch/plans.h"
#include "pg/control/other_hooks.h"
#include "pg/control/override_uses.h"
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
#include "pg/views/view_plan.h"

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
  const PlannedBy planner = attempt.verdict.planner;
  const Reason reason = attempt.verdict.reason;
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
// statement's shape, which a variant does not keep, and hints ask for one plan.
bool may_have_variants(const Verdict& verdict) {
  if (verdict.is_steered) return false;
  if (verdict.planner == PlannedBy::postgres) return verdict.reason == Reason::simple_statement;
  return verdict.planner != PlannedBy::overridden && verdict.overridden_rules.none();
}

// A cursor is never timed as a whole, and the statements that a trial calls are part of that trial. The query of a rule
// or a REFRESH has no text of its own, and its caller's text must not be filed under its owner.
bool may_be_followed(const Request& request) {
  return (request.cursor_options & CURSOR_OPT_FAST_PLAN) == 0 && !IsInParallelMode() && !autopilot::is_in_trial() &&
         !InSecurityRestrictedOperation() && request.query->querySource == QSRC_ORIGINAL;
}

bool may_bypass(const StatementHints& hints) { return hook_settings().bypass && !hints.any_in_force(); }

Attempt search(const Request& request, const StatementHints& hints, const ir::RuleMask& disabled,
               PlannedStmt* stock = nullptr) {
  ir::cascades::Clock clock;
  Attempt attempt{.verdict = {.overridden_rules = disabled}};
  const auto fallback = with_run(request, hints.steering(disabled), [&](Run& run) {
    attempt.plan = run.emit(run.best_plan(run.normal_form()), stock);
    if (concerns_other_hook(attempt.plan)) throw Unsupported{Reason::other_hook};
    if (const auto reason = run.statement().stock_block) attempt.verdict = {PlannedBy::mixed, *reason, disabled};
    if (request.wants_plan_hints && !attached_view_plan(attempt.plan)) attempt.plan_hints = run.plan_hint();
  });
  if (fallback) attempt = {nullptr, {PlannedBy::postgres, fallback->reason, disabled}, fallback->detail};
  attempt.ms = clock.elapsed_ms();
  return attempt;
}

Attempt plan_as_usual(const Request& request, const char* text, const StatementHints& hints, const Override& override,
                      const autopilot::Pilot* pilot = nullptr) {
  if (override.use_stock && request.hints == nullptr) return {.verdict = {PlannedBy::overridden}};
  // An override that disables rules asks for a plan of ours.
  PlannedStmt* stock = nullptr;
  if (may_bypass(hints) && override.disabled.none() && may_have_cheap_plan(request.query)) {
    // The stock planner modifies its query. Without a copy there can be no search, so a costly plan runs this once.
    if (pilot != nullptr && pilot->expects_cheap_plan()) {
      stock = plan_with_stock(request, text);
      if (!is_cheap(stock, request.query)) pilot->note_costly_plan();
      return {stock, {PlannedBy::postgres, Reason::simple_statement}};
    }
    stock = plan_with_stock({deep_copy(request.query), request.cursor_options, request.bound_params}, text);
    if (is_cheap(stock, request.query)) return {stock, {PlannedBy::postgres, Reason::simple_statement}};
  }
  return search(request, hints, override.disabled, stock);
}

// `request` has what the candidate's plan is made with.
Attempt plan_as_chosen(const Request& request, Candidate candidate) {
  if (candidate == Candidate::stock) return {.verdict = {PlannedBy::autopilot}};
  return search(request, request.hints != nullptr ? StatementHints(request, nullptr) : StatementHints(), {});
}

// Calls `plan` under the settings of the statement's hints, unless the statement is ruled out at a glance.
Attempt offer(const Request& request, const char* text,
              FunctionRef<Attempt(const StatementHints&, const Override&)> plan) {
  if (concerns_other_hook(request.query)) return {.verdict = {PlannedBy::postgres, Reason::other_hook}};
  const StatementHints hints(request, text);
  Attempt attempt;
  hints.while_set([&] {
    if (const auto reason = screen(request.query, request.cursor_options, may_bypass(hints))) {
      attempt.verdict = {PlannedBy::postgres, *reason};
    } else {
      const Override override = find_override(request.query);
      attempt = plan(hints, override);
      attempt.override_key = override.key;
    }
    // The stock planner obeys the settings of `Set` hints too.
    if (attempt.plan == nullptr && hints.any_in_force())
      attempt.plan = plan_with_stock({deep_copy(request.query), request.cursor_options, request.bound_params}, text);
  });
  if (attempt.verdict.planner >= PlannedBy::postgres) hints.leave_to_stock_planner();
  attempt.verdict.is_steered = hints.any_is_used();
  attempt.hints = hints;
  return attempt;
}

PlannedStmt* plan_while_off(const Request& request, const char* text) {
  if (!hook_settings().observes || !may_be_followed(request) ||
      screen(request.query, request.cursor_options, hook_settings().bypass))
    return plan_with_stock(request, text);
  const autopilot::Pilot pilot(request, /*may_correct=*/false);
  PlannedStmt* result = plan_with_stock(request, text);
  pilot.follow(result, /*is_stock_plan=*/true, /*plan_hints=*/nullptr);
  return result;
}

PlannedStmt* plan(Query* query, const char* text, int cursor_options, ParamListInfo bound_params) {
  const Request request{query, cursor_options, bound_params};
  if (!hook_settings().enabled) return plan_while_off(request, text);

  const bool may_vary =
      hook_settings().adaptive && !is_trivial(query) && asks_for_generic_plan(request) && !reads_one_row(query);
  List* classes = may_vary ? find_classes(request) : NIL;
  const Attempt attempt = plan_in_full(request, text);
  if (classes != NIL && may_have_variants(attempt.verdict))
    attach_classes(attempt.plan, classes, hook_settings().autopilot);
  if (classes != NIL || autopilot::is_followed(attempt.plan)) make_droppable(attempt.plan);
  return attempt.plan;
}

}  // namespace

Attempt plan_in_full(const Request& request, const char* text) {
  std::optional<autopilot::Pilot> pilot;
  Attempt attempt = offer(request, text, [&](const StatementHints& hints, const Override& override) {
    if (!hook_settings().autopilot || !may_be_followed(request)) return plan_as_usual(request, text, hints, override);
    pilot.emplace(request, /*may_correct=*/override.key == 0 && !hints.any_in_force());
    if (const std::optional<Candidate> choice = pilot->choice()) return plan_as_chosen(pilot->request(), *choice);
    return plan_as_usual(pilot->request(), text, hints, override, &*pilot);
  });
  count_statement(attempt.verdict, attempt.ms);
  report_fallback(request.query, attempt);
  if (attempt.plan == nullptr) attempt.plan = plan_with_stock(request, text);
  attempt.hints.warn();
  if (attempt.override_key != 0) note_override_use(attempt.override_key, attempt.hints.has_failed_override());
  note_verdict(attempt.plan, attempt.verdict, attempt.hints.report());
  if (pilot) pilot->follow(attempt.plan, attempt.verdict.planner >= PlannedBy::postgres, attempt.plan_hints);
  return attempt;
}

Attempt plan_with_optimizer(const Request& request, const char* text) {
  return offer(request, text, [&](const StatementHints& hints, const Override& override) {
    return plan_as_usual(request, text, hints, override);
  });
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
  pg::install_override_uses();
  pg::autopilot::request_history_memory();
  pg::install_explain_hooks();
  pg::install_executor_hooks();
  pg::watch_overrides();
  pg::previous_planner = pg::install_planner_hook(pg::plan);
}
