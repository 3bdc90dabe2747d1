// What a finished search had to choose from, and what each choice would have cost.
#pragma once

#include "cascades/search.h"

namespace optimizer::cascades {

// The nodes of the chosen plan, its subqueries' included.
using PlanNodes = Vec<const PhysicalPlan*>;

// One way to produce a group's rows, under one requirement.
struct Alternative {
  Group* group;
  Expression* expression;                        // Null for an enforcer.
  const PhysicalExpression* physical = nullptr;  // Null for an enforcer, or if the expression has no implementation.
  const PhysicalPlan* plan = nullptr;            // Null if it was never costed.
  bool is_best = false;                          // It is the group's winner for this requirement.
  bool in_plan = false;                          // It is part of the chosen plan.
  const RuleEntry* origin = nullptr;  // The exploration that first made the expression. See Trace::find_origins.
};

// Lists every alternative, group by group. Branch and bound drops a loser before its cost is known, so each is costed
// again here without a bound, until the timeout. Expressions that this adds to the memo are not listed.
Vec<Alternative> list_alternatives(Search& search, const PlanNodes& chosen);

String expression_text(const Builder& build, const Alternative& alternative);
Vec<std::uint32_t> input_groups(const Alternative& alternative);
String to_text(const Builder& build, const Required& required);

}  // namespace optimizer::cascades
