#include "pg/sql/inspect.h"

#include "ir/rewrite.h"
#include "pg/compat/permissions.h"
#include "pg/control/overrides.h"
#include "pg/control/settings.h"
#include "pg/support/parse.h"

namespace pg {
namespace {

void collect_nodes(const ir::PhysicalPlan& plan, ir::SubqueryPlans& subqueries, ir::cascades::PlanNodes& nodes) {
  ir::check_interrupts();
  nodes.push_back(&plan);
  for (const ir::PhysicalPlan* input : plan.inputs) collect_nodes(*input, subqueries, nodes);
  if (ir::is_enforcer(plan.step.algorithm)) return;
  for (const ScalarRef scalar : plan.rel->op->scalars) {
    ir::visit_subqueries(scalar,
                         [&](ScalarRef found) { collect_nodes(*subqueries.plan(found).plan, subqueries, nodes); });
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
  // It fills in the run's arena, so its destructor must not run.
  auto* trace = new (palloc(sizeof(ir::Trace))) ir::Trace;
  ir::Steering steering = current_steering(find_override(request.query).disabled);
  steering.tracer = trace;
  const auto during = [&](ir::Activity activity, auto phase) -> decltype(auto) {
    const ir::TracedScope scope(trace, activity);
    return phase();
  };
  const auto fallback = with_run(request, steering, [&](Run& run) {
    const Rel normal_form = during(ir::Activity::translation, [&] { return run.normal_form(); });
    const ir::PhysicalPlan& plan = *during(ir::Activity::costing, [&] { return &run.best_plan(normal_form); });
    compat::check_permissions(during(ir::Activity::emission, [&] { return run.emit(plan); }));
    Inspection inspection{run, normal_form, plan, {}, *trace};
    collect_nodes(plan, run.pipeline().subqueries(), inspection.plan_nodes);
    trace->mark_firings(run.pipeline().search().memo, inspection.plan_nodes);
    show(inspection);
  });
  if (fallback) {
    ereport(ERROR,
            (errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("optimizer fell back: %s", ir::describe(fallback->reason)),
             fallback->detail != nullptr ? errdetail("%s", fallback->detail) : 0));
  }
}

std::optional<double> rows_of(const ir::cascades::Alternative& alternative) {
  if (alternative.plan != nullptr) return alternative.plan->rows;
  return alternative.group->stats != nullptr ? std::optional(alternative.group->stats->rows) : std::nullopt;
}

std::optional<double> cost_of(const ir::cascades::Alternative& alternative) {
  return alternative.plan != nullptr ? std::optional(alternative.plan->goal) : std::nullopt;
}

}  // namespace pg
