// Plans a query in order to look at the search, and does not run it.
#pragma once

#include "pg/entry/run.h"
#include "pipeline/trace.h"

namespace pg {

struct Inspection {
  Run& run;
  Rel normal_form;
  const ir::PhysicalPlan& plan;
  ir::cascades::PlanNodes plan_nodes;
  const ir::Trace& trace;  // With its firings marked.

  const ir::Builder& build() const { return run.statement().build; }
  Vec<ir::cascades::Alternative> alternatives() const;  // Searches on, and so adds to the trace.
};

// With the caller's rights and settings, and without the rules that an override disables. It plans even what would be
// bypassed. Raises an error if the query falls back.
void inspect(const char* query, FunctionRef<void(const Inspection&)> show);

// Of the plan if there is one, or else of the group. A group that was pruned unseen has none.
std::optional<double> rows_of(const ir::cascades::Alternative& alternative);
std::optional<double> cost_of(const ir::cascades::Alternative& alternative);

}  // namespace pg
