// Plans a query without running it, for the SQL functions that show the search.
#pragma once

#include "pg/entry/run.h"
#include "pipeline/trace.h"

namespace pg {

// The outcome of planning a query. It is valid only during the call of `show`.
struct Inspection {
  Run& run;
  Rel normal_form;
  const ir::PhysicalPlan& plan;
  const PlannedStmt* statement;
  ir::cascades::PlanNodes plan_nodes;
  const ir::Trace& trace;  // The rule firings that led to the plan are marked.

  const ir::Builder& build() const { return run.statement().build; }
  // Lists the memo's expressions. Costing those that lost continues the search, and so adds to the trace.
  Vec<ir::cascades::Alternative> alternatives() const;
};

// Plans the query and hands the outcome to `show`. It uses the caller's rights and settings and the query's hints,
// leaves out the rules that an override disables, and plans even what would be bypassed. Raises an error if the query
// falls back.
void inspect(const char* query, FunctionRef<void(const Inspection&)> show);

// The rows of the alternative's plan, or else of its group. Nothing for a group that the search never reached.
std::optional<double> rows_of(const ir::cascades::Alternative& alternative);
// The cost that the search minimised for the alternative's plan, with risk and penalties. Nothing if it has no plan.
std::optional<double> cost_of(const ir::cascades::Alternative& alternative);

}  // namespace pg
