// A planner hook for the tests of stepping aside. It only says that it ran.
#include "postgres.h"

#include "fmgr.h"
#include "optimizer/planner.h"

PG_MODULE_MAGIC;

void _PG_init(void);

static planner_hook_type previous_planner;

static PlannedStmt* plan(Query* query, const char* text, int options, ParamListInfo params) {
  ereport(NOTICE, errmsg("planned by %s", NAME));
  return (previous_planner != NULL ? previous_planner : standard_planner)(query, text, options, params);
}

void _PG_init(void) {
  previous_planner = planner_hook;
  planner_hook = plan;
}
