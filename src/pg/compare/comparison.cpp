#include "pg/compare/comparison.h"

#include "pg/autopilot/identity.h"
#include "pg/compat/permissions.h"
#include "pg/entry/hook.h"
#include "pg/support/effects.h"
#include "pg/support/local_setting.h"
#include "pg/support/parse.h"
#include "pg/views/view_plan.h"

namespace pg {
namespace {

// A measurement is repeated up to this many times, until `cheap_ms` have passed. The first round warms the catalog and
// buffer caches for the later ones.
constexpr int most_timed_rounds = 3;
constexpr double cheap_ms = 1000;

void repeat_while_cheap(FunctionRef<void()> round) {
  ir::cascades::Clock clock;
  for (int done = 0; done < most_timed_rounds && clock.elapsed_ms() < cheap_ms; ++done) round();
}

// An error context callback that names the planner. The workload check in sql/extension/diagnostics_workload.sql
// matches this text to tell which planner failed.
void name_planner(void* side) {
  errcontext("while trying the query with planner \"%s\"", static_cast<const Comparison::Side*>(side)->name);
}

}  // namespace

Comparison::Comparison(const char* query, Sandbox sandbox) : query_(query), sandbox_(sandbox) {
  repeat_while_cheap([&] {
    for (Side& side : sides)
      plan_only(side, [](const PlannedQuery& planned) { compat::check_permissions(planned.plan); });
  });
}

bool Comparison::trial(Side& side, FunctionRef<void(const PlannedQuery&)> use) {
  return sandbox_.run([&] {
    // The setting decides which planner plans the statements inside any functions that the query calls.
    set_locally("optimizer.enabled", side.uses_optimizer ? "on" : "off");
    if (side.disabled_rules != nullptr) set_locally("optimizer.disabled_rules", side.disabled_rules);
    PlannedQuery planned{query_, parse_generic_query(query_)};
    const Request request{planned.parsed.query, CURSOR_OPT_PARALLEL_OK};
    query_id = autopilot::query_id_of(request.query);
    has_placeholders = planned.parsed.parameter_count > 0;
    has_effects = writes_rows(request.query) || locks_rows(request.query);
    is_volatile = makes_volatile_call(request.query);

    ErrorContextCallback context{error_context_stack, name_planner, &side};
    error_context_stack = &context;
    ir::cascades::Clock clock;
    const Attempt attempt = side.uses_optimizer ? plan_with_optimizer(request, query_) : Attempt();
    planned.plan = attempt.plan != nullptr ? attempt.plan : plan_with_every_hook(request, query_);
    side.planning_ms = std::min(side.planning_ms, clock.elapsed_ms());
    side.verdict = attempt.verdict;
    const auto views = attached_view_plan(planned.plan);
    side.cost = (views ? views->plan : planned.plan)->planTree->total_cost;
    planned.plan->queryId = 0;  // Keeps these executions out of pg_stat_statements.
    use(planned);
    error_context_stack = context.previous;
  });
}

void Comparison::plan_only(Side& side, FunctionRef<void(const PlannedQuery&)> use) {
  if (trial(side, use)) return;
  ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                  errmsg("planner \"%s\" had no plan within the time limit", side.name)));
}

// Runs both plans. A first, untimed round collects the rows. In the timed rounds the two plans alternate.
void Comparison::run() {
  if (has_effects) {
    ereport(ERROR,
            (errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION), errmsg("cannot run a statement that writes or locks rows"),
             errhint("Pass run => false, or use EXPLAIN ANALYZE in a transaction that you roll back.")));
  }
  for (Side& side : sides) {
    RowDigest rows;
    if (trial(side, [&](const PlannedQuery& planned) { execute(planned, make_digest_receiver(rows)); }))
      side.rows = rows;
  }
  repeat_while_cheap([&] {
    for (Side& side : sides) {
      if (side.rows) time_one_run(side);
    }
  });
}

void Comparison::time_one_run(Side& side) {
  trial(side, [&](const PlannedQuery& planned) {
    ir::cascades::Clock clock;
    execute(planned, None_Receiver);
    side.execution_ms = std::min(side.execution_ms.value_or(HUGE_VAL), clock.elapsed_ms());
  });
}

const char* Comparison::explain(Side& side, ExplainAs style) {
  MemoryContext caller = CurrentMemoryContext;
  const char* text = nullptr;
  plan_only(side,
            [&](const PlannedQuery& planned) { text = MemoryContextStrdup(caller, pg::explain(planned, style)); });
  return text;
}

std::optional<double> Comparison::cost_without(const char* rules) {
  Side side{"optimizer", true, rules};
  return trial(side, [](const PlannedQuery&) {}) && !side.has_stock_plan() ? std::optional(side.cost) : std::nullopt;
}

std::optional<bool> Comparison::same_result() const {
  return sides[0].rows && sides[1].rows ? std::optional(sides[0].rows == sides[1].rows) : std::nullopt;
}

}  // namespace pg
