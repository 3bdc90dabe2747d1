#include "cascades/alternatives.h"

#include <algorithm>

#include "cascades/tasks.h"
#include "ir/print.h"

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
    if (expression->retired) continue;
    const std::size_t before = snapshot.candidates.size();
    for (const auto& [logical, algorithm] : group->physical) {
      if (logical == expression) snapshot.candidates.push_back({group, expression, algorithm});
    }
    if (snapshot.candidates.size() == before) snapshot.candidates.push_back({group, expression});
  }
  for (const Winner* winner : group->winners) {
    if (winner->plan != nullptr) snapshot.winners.push_back(winner);
  }
  snapshot.candidates.push_back({group, nullptr});
  return snapshot;
}

bool is_plan_of(Memo& memo, const Alternative& candidate, const PhysicalPlan& plan) {
  if (is_enforcer(plan.step.algorithm)) return candidate.expression == nullptr;
  return candidate.algorithm == plan.step.algorithm &&
         memo.expression_of(candidate.expression->rel) == memo.expression_of(plan.rel);
}

// Null if it cannot meet the requirement.
const PhysicalPlan* cost_alone(Search& search, const Alternative& candidate, const Required& required) {
  if (search.scheduler.is_short_of_time() || (candidate.expression != nullptr && !candidate.algorithm)) return nullptr;
  Winner scratch{required};
  Goal goal{candidate.group, scratch, no_bound};
  search.scheduler.run(candidate.expression == nullptr
                           ? make<EnforceAndCost>(goal)
                           : make<EnforceAndCost>(goal, PhysicalExpression{candidate.expression, *candidate.algorithm}),
                       search);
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
        listed.push_back({candidate.group, candidate.expression, plan->step.algorithm, plan, is_best,
                          is_best && contains(chosen, plan)});
      }
      if (listed.size() == before && candidate.expression != nullptr) listed.push_back(candidate);
    }
  }
  return listed;
}

String expression_text(const Builder& build, const Alternative& alternative) {
  if (alternative.expression == nullptr) return name_of(*alternative.algorithm);
  const String text = to_text(build, *alternative.expression->rel->op);
  const Algorithm algorithm = alternative.algorithm.value_or(Algorithm::direct);
  return algorithm == Algorithm::direct ? text : name_of(algorithm) + (": " + text);
}

Vec<std::uint32_t> input_groups(const Alternative& alternative) {
  if (alternative.expression == nullptr) return {alternative.group->id};
  Vec<std::uint32_t> ids;
  for (Group* input : alternative.expression->inputs) ids.push_back(input->live()->id);
  return ids;
}

String to_text(const Builder& build, const Required& required) {
  String text;
  const auto add = [&](const String& part) { text += (text.empty() ? "" : "; ") + part; };
  if (!required.order.empty()) add("order by " + to_text(build, required.order));
  if (required.distribution == Distribution::replicated) add("all rows in each worker");
  if (required.distribution == Distribution::partial) add("a share, workers=" + optimizer::to_text(required.workers));
  if (required.fraction < 1) add("first 1/" + optimizer::to_text(1 / required.fraction) + " of the rows");
  if (required.bounded) add("top-N");
  if (required.loops > 1) add("loops=" + optimizer::to_text(required.loops));
  return text.empty() ? "any" : text;
}

}  // namespace optimizer::cascades
