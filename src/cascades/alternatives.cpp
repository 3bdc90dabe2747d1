#include "cascades/alternatives.h"

#include <algorithm>

#include "cascades/tasks.h"
#include "ir/print.h"
#include "physical/operator.h"

namespace optimizer::cascades {
namespace {

// A group as the search left it.
struct Snapshot {
  Vec<Alternative> candidates;
  Vec<const Winner*> winners;
};

Snapshot snapshot_of(Group* group) {
  Snapshot snapshot;
  for (Expression* expression : group->logical) {
    if (expression->is_duplicate) continue;
    const std::size_t before = snapshot.candidates.size();
    for (const PhysicalExpression* physical : group->physical) {
      if (physical->logical == expression) snapshot.candidates.push_back({group, expression, physical});
    }
    if (snapshot.candidates.size() == before) snapshot.candidates.push_back({group, expression});
  }
  for (const Winner* winner : group->winners) {
    if (winner->plan != nullptr) snapshot.winners.push_back(winner);
  }
  snapshot.candidates.push_back({group, nullptr});
  return snapshot;
}

// Whether the plan's top operator comes from the candidate. Expressions are compared through the memo, because a merge
// may have replaced the plan's own expression by an equal one.
bool is_plan_of(Memo& memo, const Alternative& candidate, const PhysicalPlan& plan) {
  if (plan.is_enforcer()) return candidate.expression == nullptr;
  return candidate.physical != nullptr && candidate.physical->op->type() == plan.op().type() &&
         memo.expression_of(candidate.expression->rel) == memo.expression_of(plan.rel);
}

// The candidate's best plan without a bound, or null if it cannot meet the requirement.
const PhysicalPlan* cost_alone(Search& search, const Alternative& candidate, const Required& required) {
  if (search.scheduler.is_short_of_time() || (candidate.expression != nullptr && candidate.physical == nullptr))
    return nullptr;
  Winner scratch{required};
  Goal goal{candidate.group, scratch, no_bound};
  search.scheduler.run(make<EnforceAndCost>(goal, candidate.physical), search);
  return scratch.plan;
}

}  // namespace

Vec<Alternative> list_alternatives(Search& search, const PlanNodes& chosen) {
  Vec<Snapshot> snapshots;
  for (Group* group : search.memo.groups()) {
    if (group->merged_into == nullptr) snapshots.push_back(snapshot_of(group));
  }
  Vec<Alternative> listed;
  for (const auto& [candidates, winners] : snapshots) {
    for (const Alternative& candidate : candidates) {
      const std::size_t before = listed.size();
      for (const Winner* winner : winners) {
        const bool is_best = is_plan_of(search.memo, candidate, *winner->plan);
        const PhysicalPlan* plan = is_best ? winner->plan : cost_alone(search, candidate, winner->required);
        // A plan that serves several requirements is listed under its own.
        if (plan == nullptr || winner->plan->required != winner->required) continue;
        listed.push_back({candidate.group, candidate.expression, candidate.physical, plan, is_best,
                          is_best && contains(chosen, plan)});
      }
      if (listed.size() == before && candidate.expression != nullptr) listed.push_back(candidate);
    }
  }
  return listed;
}

String expression_text(const Builder& build, const Alternative& alternative) {
  const PhysicalOperator* op = alternative.plan != nullptr       ? &alternative.plan->op()
                               : alternative.physical != nullptr ? alternative.physical->op
                                                                 : nullptr;
  if (alternative.expression == nullptr) return op->name();
  const String text = to_text(build, *alternative.expression->rel->op);
  return op == nullptr || op->name() == direct_algorithm ? text : op->name() + (": " + text);
}

Vec<std::uint32_t> input_groups(const Alternative& alternative) {
  if (alternative.expression == nullptr) return {alternative.group->id};
  Vec<std::uint32_t> ids;
  const auto* physical = alternative.physical;
  for (Group* input : physical != nullptr ? physical->inputs : Span<Group*>(alternative.expression->inputs))
    ids.push_back(input->live()->id);
  return ids;
}

String to_text(const Builder& build, const Required& required) {
  String text;
  const auto add = [&](const String& part) { text += (text.empty() ? "" : "; ") + part; };
  if (!required.order.empty()) add("order by " + to_text(build, required.order));
  if (required.distribution == Distribution::replicated) add("all rows in each worker");
  if (required.distribution == Distribution::partial) add("a share, workers=" + optimizer::to_text(required.workers));
  if (required.fraction < 1) add("first 1/" + optimizer::to_text(1 / required.fraction) + " of the rows");
  if (required.may_stop_early) add("may stop early");
  if (required.needs_position) add("with a current row");
  if (required.wants_batches()) add("batches");
  if (required.bound > 0) add("top-N");
  if (required.loops > 1) add("loops=" + optimizer::to_text(required.loops));
  return text.empty() ? "any" : text;
}

}  // namespace optimizer::cascades
