// The SQL functions of schema `optimizer`, which show what the planners do. None of them runs its query.
#include "ir/print.h"
#include "pg/run.h"
#include "pg/settings.h"
#include "pg/sql/function.h"
#include "pipeline/trace.h"

namespace pg {
namespace {

// Plans the function's first argument, and then lets `show` look at the run.
void inspect(FunctionCallInfo fcinfo, ir::Trace* trace, FunctionRef<void(Run&, Rel, const ir::PhysicalPlan&)> show) {
  const Request request{parse_query(text_to_cstring(PG_GETARG_TEXT_PP(0))), CURSOR_OPT_PARALLEL_OK};
  const auto plan_and_show = [&](Run& run) {
    const Rel normal_form = run.normal_form();
    const ir::PhysicalPlan& plan = run.best_plan(normal_form);
    check_permissions(run.emit(plan));
    show(run, normal_form, plan);
  };
  if (const auto fallback = with_run(request, {.disabled = disabled_rules(), .tracer = trace}, plan_and_show)) {
    ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                    errmsg("optimizer fell back: %s", ir::describe(fallback->reason))));
  }
}

}  // namespace

SQL_FUNCTION(optimizer_rules) {
  InitMaterializedSRF(fcinfo, 0);
  for (const ir::RuleEntry* rule : ir::Registry::global().rules()) {
    add_row(fcinfo, {to_datum(rule->name), to_datum(rule->rule_class), to_datum(ir::name_of(rule->kind)),
                     to_datum(rule->description), BoolGetDatum(rule->need != ir::Need::required),
                     BoolGetDatum(!disabled_rules().test(rule->index))});
  }
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_trace) {
  InitMaterializedSRF(fcinfo, 0);
  ir::Trace trace;
  inspect(fcinfo, &trace, [&](Run& run, Rel, const ir::PhysicalPlan&) {
    int step = 0;
    for (const ir::Trace::Firing& firing : trace.firings()) {
      add_row(fcinfo,
              {Int32GetDatum(++step), to_datum(firing.phase), to_datum(firing.rule->name),
               to_datum(ir::before_text(firing, run.estimator())), to_datum(ir::after_text(firing, run.estimator()))});
    }
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_logical_plan) {
  Datum text = 0;
  inspect(fcinfo, nullptr, [&](Run& run, Rel tree, const ir::PhysicalPlan&) {
    text = to_datum(ir::to_text(run.statement().build, tree));
  });
  return text;
}

SQL_FUNCTION(optimizer_physical_plan) {
  Datum text = 0;
  inspect(fcinfo, nullptr, [&](Run& run, Rel, const ir::PhysicalPlan& plan) {
    text = to_datum(ir::to_text(run.statement().build, plan));
  });
  return text;
}

}  // namespace pg
