// The C functions that sql/extension/hints.sql declares.
#include "pg/compat/permissions.h"
#include "pg/control/hint_text.h"
#include "pg/control/overrides.h"
#include "pg/entry/hook.h"
#include "pg/sql/function.h"
#include "pg/support/local_setting.h"
#include "pg/support/parse.h"

namespace pg {
namespace {

// Plans the statement even if it would be bypassed, and returns the hints that describe its plan.
const char* describe_plan(const Request& request, const char* text) {
  const StatementHints hints(request, text);
  const char* outline = nullptr;
  std::optional<Fallback> fallback;
  hints.while_set([&] {
    fallback = with_run(request, hints.steering(find_override(request.query).disabled), [&](Run& run) {
      compat::check_permissions(run.emit(run.best_plan(run.normal_form())));
      outline = run.plan_hint();
    });
  });
  if (fallback) {
    ereport(ERROR,
            (errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("optimizer fell back: %s", ir::describe(fallback->reason)),
             errdetail("Hints can describe only a plan of the optimizer's.")));
  }
  return psprintf("%s%s", hints.used_settings(), outline);
}

// Hints that do not work are better refused now than found out later.
void try_hints(Request request, const char* text, const char* hints) {
  request.hints = hints;
  request.wants_plan_hints = true;
  const Attempt trial = plan_with_optimizer(request, text);
  if (trial.plan_hints != nullptr && trial.hints.first_objection() == nullptr) return;
  ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("hints cannot bring back the plan of this query"),
                  trial.plan_hints == nullptr ? errdetail("Under them, it is planned by %s.", describe(trial.verdict))
                                              : errdetail("They are not used, at %s.", trial.hints.first_objection())));
}

}  // namespace

SQL_FUNCTION(optimizer_plan_hints) {
  const char* text = query_argument(fcinfo);
  const Request request{parse_generic_query(text).query, CURSOR_OPT_PARALLEL_OK};
  const int level = NewGUCNestLevel();
  set_locally("optimizer.materialized_views", "off");  // A hinted plan reads the tables.
  const char* hints = describe_plan(request, text);
  try_hints(request, text, hints);
  AtEOXact_GUC(true, level);
  return to_datum(hints);
}

SQL_FUNCTION(optimizer_checked_hints) {
  const char* text = text_argument(fcinfo, 0, "the text of the hints");
  if (const char* mistake = first_hint_mistake(text))
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("invalid hints"), errdetail("%s", mistake)));
  if (read_hint_text(text, text).empty()) {
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the text has no hint"),
                    errhint("optimizer.remove_override removes a query's hints.")));
  }
  return to_datum(text);
}

}  // namespace pg
