// Gives a generic plan a variant for each class of its parameters' values. See README.md.
#pragma once

#include "pg/request.h"
#include "pg/variants/custom_choice.h"

namespace pg {

// Whether the statement has parameters, and the request has no values for them.
bool asks_for_generic_plan(const Request& request);

// What `attach_classes` needs to know of such a statement, or NIL if all its executions can share one plan. Call this
// before the stock planner has modified the query.
List* find_classes(const Request& request);

void attach_classes(PlannedStmt* generic, List* classes, bool has_autopilot);
bool has_classes(const PlannedStmt* statement);

struct Variant {
  PlannedStmt* plan;
  CustomChoice* choice = nullptr;  // If it wants to know how long the execution takes.
  bool is_custom = false;

  void record(double ms) const {
    if (choice != nullptr) choice->record(is_custom, ms);
  }
};

// Returns the plan for an execution with these parameters. If their class is unknown, or is new and there is no room
// for another variant, `generic` stands in for the variant.
Variant variant_for(PlannedStmt* generic, ParamListInfo params, bool has_autopilot,
                    FunctionRef<PlannedStmt*(const Request&)> plan);

}  // namespace pg
