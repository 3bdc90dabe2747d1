#include "pg/sql/inspect.h"

#include "ir/rewrite.h"
#include "pg/compat/permissions.h"
#include "pg/control/overrides.h"
#include "pg/hints/statement_hints.h"
#include "pg/support/parse.h"

namespace pg {
namespace {

// Appends every node of the plan, and of its subqueries' plans, to `nodes`.
void collect_nodes(const ir::PhysicalPlan& plan, ir::SubqueryPlans& subqueries, ir::cascades::PlanNodes& nodes) {
  ir::check_interrupts();
  nodes.push_back(plan.original != nullptr ? plan.original : &plan);
  for (const ir::PhysicalPlan* input : plan.inputs) collect_nodes(*input, subqueries, nodes);
  if (plan.is_enforcer()) return;
  const auto collect = [&](ScalarRef found) {
    collect_nodes(*subqueries.plan_in(plan.step, found).plan, subqueries, nodes);
  };
  for (const Rel covered : plan.implementation->covered) {
    for (const ScalarRef scalar : covered->op->scalars) ir::visit_subqueries(scalar, collect);
  }
}

}  // namespace

Vec<ir::cascades::Alternative> Inspection::alternatives() const {
  ir::cascades::Search& search = run.pipeline().search();
  Vec<ir::cascades::Alternative> listed = ir::cascades::list_alternatives(search, plan_nodes);
  trace.find_origins(search.memo, normal_form, listed);
  return listed;
}

void inspect(const char* query, FunctionRef<void(const Inspection&)> show) {
  const Request request{parse_generic_query(query).query, CURSOR_OPT_PARALLEL_OK};
  // The trace's lists live in the run's arena, so its destructor must not run.
  auto* trace = new (palloc(sizeof(ir::Trace))) ir::Trace;
  const auto during = [&](ir::Activity activity, auto phase) -> decltype(auto) {
    const ir::TracedScope scope(trace, activity);
    return phase();
  };
  const auto plan_and_show = [&](Run& run) {
    new (trace) ir::Trace;  // A run that withdraws a hint is followed by another.
    const Rel normal_form = during(ir::Activity::translation, [&] { return run.normal_form(); });
    const ir::PhysicalPlan& plan = *during(ir::Activity::costing, [&] { return &run.best_plan(normal_form); });
    const PlannedStmt* statement = during(ir::Activity::emission, [&] { return run.emit(plan); });
    compat::check_permissions(statement);
    Inspection inspection{run, normal_form, plan, statement, {}, *trace};
    collect_nodes(plan, run.pipeline().subqueries(), inspection.plan_nodes);
    trace->mark_firings(run.pipeline().search().memo, inspection.plan_nodes);
    show(inspection);
  };
  const StatementHints hints(request, query);
  std::optional<Fallback> fallback;
  hints.while_set([&] {
    ir::Steering steering = hints.steering(find_override(request.query).disabled);
    steering.tracer = trace;
    fallback = with_run(request, steering, plan_and_show);
  });
  if (fallback) {
    ereport(ERROR,
            (errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("optimizer fell back: %s", ir::describe(fallback->reason)),
             fallback->detail != nullptr ? errdetail("%s", fallback->detail) : 0));
  }
}

std::optional<double> rows_of(const ir::cascades::Alternative& alternative) {
  if (alternative.plan != nullptr) return alternative.plan->rows;
  const ir::Derived* derived = alternative.group->derived;
  return derived != nullptr ? std::optional(derived->stats.rows) : std::nullopt;
}

std::optional<double> cost_of(const ir::cascades::Alternative& alternative) {
  return alternative.plan != nullptr ? std::optional(alternative.plan->goal) : std::nullopt;
}

}  // namespace pg
