// The SQL functions of schema `optimizer`, which show what the planners do. None of them runs its query.
#include "ir/print.h"
#include "pg/run.h"
#include "pg/settings.h"
#include "pipeline/trace.h"

extern "C" {
#include "executor/executor.h"
#include "fmgr.h"
#include "funcapi.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/tuplestore.h"
}

#define SQL_FUNCTION(name)                  \
  extern "C" {                              \
  PGDLLEXPORT Datum name(FunctionCallInfo); \
  PG_FUNCTION_INFO_V1(name);                \
  }                                         \
  Datum name(FunctionCallInfo fcinfo)

namespace pg {
namespace {

Query* parse_query(const char* text) {
  const List* statements = pg_parse_query(text);
  if (list_length(statements) != 1) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("expected one query, but found %d statements", list_length(statements))));
  }
  const List* queries = NIL;
  if (IsA(nth<RawStmt>(statements, 0)->stmt, SelectStmt)) {
    queries = pg_analyze_and_rewrite_fixedparams(nth<RawStmt>(statements, 0), text, nullptr, 0, nullptr);
  }
  if (list_length(queries) != 1 || nth<Query>(queries, 0)->commandType != CMD_SELECT) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the statement is not a query")));
  }
  return nth<Query>(queries, 0);
}

// As EXPLAIN does: estimates say something about the rows, so the caller must be allowed to read them.
void check_permissions(const PlannedStmt* statement) {
#if PG_VERSION_NUM >= 160000
  ExecCheckPermissions(statement->rtable, statement->permInfos, true);
#else
  ExecCheckRTPerms(statement->rtable, true);
#endif
}

// Plans the function's first argument, and then lets `show` look at the run.
void inspect(FunctionCallInfo fcinfo, ir::Trace* trace, FunctionRef<void(Run&, Rel, const ir::PhysicalPlan&)> show) {
  const Request request{parse_query(text_to_cstring(PG_GETARG_TEXT_PP(0))), CURSOR_OPT_PARALLEL_OK};
  const auto plan_and_show = [&](Run& run) {
    const Rel normal_form = run.normal_form();
    const ir::PhysicalPlan& plan = run.best_plan(normal_form);
    check_permissions(run.emit(plan));
    show(run, normal_form, plan);
  };
  if (const auto fallback = with_run(request, plan_and_show, trace)) {
    ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                    errmsg("optimizer fell back: %s", ir::describe(fallback->reason))));
  }
}

Datum to_datum(std::string_view text) {
  return PointerGetDatum(cstring_to_text_with_len(text.data(), static_cast<int>(text.size())));
}

void add_row(FunctionCallInfo fcinfo, std::initializer_list<Datum> values) {
  const auto* result = as<ReturnSetInfo>(fcinfo->resultinfo);
  if (static_cast<std::size_t>(result->setDesc->natts) != values.size()) {
    ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                    errmsg("the optimizer library and extension are of different versions"),
                    errhint("Run ALTER EXTENSION optimizer UPDATE.")));
  }
  tuplestore_putvalues(result->setResult, result->setDesc, const_cast<Datum*>(values.begin()),
                       new_array<bool>(values.size()));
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
