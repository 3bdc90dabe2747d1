//   Output(... Join(L, R) ...)  =>  Output(Filter[EXISTS (R')](... Join(L, R) ...))
// R is a cheap input that may well have no rows, and then the statement has none either. R' is a second copy, so R must
// be repeatable, and infallible, as it now runs in any case. Why: the best plan for the rows that R is expected to have
// may start workers, build hash tables or read all of L before it comes to R.
#include "base/interrupt.h"
#include "ir/rewrite.h"
#include "ir/same_tree.h"
#include "rule_api/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// About five milliseconds.
constexpr double least_saving = 1000;
constexpr std::size_t most_checks = 3;

bool is_empty_without(const PhysicalPlan& plan, std::size_t input) {
  const Rel rel = plan.rel;
  if (is_enforcer(plan.step.algorithm)) return true;
  if (const auto join = as_any_join(rel))
    return join->kind == JoinKind::inner || join->kind == JoinKind::semi ||
           (input == 0 && join->kind != JoinKind::full);
  if (const auto* aggregate = rel->try_as<Aggregate>())
    return !aggregate->keys.empty() && aggregate->grouping_sets.empty();
  return rel->is<With>() ? input == 1 : rel->inputs.size() == 1 && !rel->is<SetOp>();
}

// What the step spends on other things before it finds the input to be empty.
double cost_before(const PhysicalPlan& plan, std::size_t input) {
  const Algorithm algorithm = plan.step.algorithm;
  if (algorithm == Algorithm::gather || algorithm == Algorithm::gather_merge) return plan.step.cost.startup;
  if (is_enforcer(algorithm) || !as_any_join(plan.rel)) return 0;
  if (algorithm == Algorithm::nested_loop) return input == 0 ? 0 : plan.input(0).cost.total;
  if (algorithm == Algorithm::merge_join) return input == 0 ? 0 : plan.input(0).cost.startup;
  // A hash join looks at its first probing row before it builds, if that is the cheaper and no other process waits.
  const std::size_t built = algorithm == Algorithm::hash_join ? 1 : 0;
  const double building = plan.input(built).cost.total;
  const double first_probe = plan.input(1 - built).cost.startup;
  const bool looks_first = !plan.step.parallel_aware && first_probe < building;
  if (input == built) return looks_first ? first_probe : 0;
  return looks_first ? 0 : building;
}

struct Checks {
  RuleContext& context;
  Vec<ScalarRef> found;

  void visit(const PhysicalPlan& plan, double saving) {
    check_interrupts();
    if (saving >= least_saving && !is_enforcer(plan.step.algorithm) && consider(plan, saving)) return;
    for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
      if (is_empty_without(plan, i)) visit(plan.input(i), saving + cost_before(plan, i));
    }
  }

  bool consider(const PhysicalPlan& plan, double saving) {
    Builder& build = context.build;
    const Rel rel = plan.rel->is<Scan>() ? without_outer_references(build, plan.rel) : plan.rel;
    constexpr unsigned unsafe = Features::fallible | Features::unrepeatable | Features::leader_only |
                                Features::has_subplan | Features::reads_cte;
    if (found.size() == most_checks || !rel->outer.empty() || rel->has(unsafe) || !context.estimator.may_be_empty(rel))
      return false;
    const PhysicalPlan* alone = context.subplanner.best_plan(rel, {});
    if (alone == nullptr || alone->cost.total > chance_of_surprise * saving) return false;
    const Rel check = context.normalizer.normalize(build.node(Output{}, {copy_tree(build, rel).rel}));
    if (std::ranges::none_of(found,
                             [&](ScalarRef other) { return same_tree(build, other->subquery, check).has_value(); }))
      found.push_back(build.subquery(SubqueryKind::exists, build.boolean(true)->type, check));
    return true;
  }
};

struct CheckEmptyInputFirst final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const bool is_check = rel->columns.empty();
    const bool is_checked = rel->input()->is<Filter>() && rel->input()->op->reads.empty();
    return !is_check && !is_checked && rel->outer.empty() && !rel->has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const PhysicalPlan* plan = context.subplanner.best_plan(rel->input(), {.order = rel->as<Output>().order});
    if (plan == nullptr) return;
    Checks checks{context};
    checks.visit(*plan, context.settings.chaos_seed != 0 ? plan->cost.total + least_saving : 0);
    if (!checks.found.empty())
      out.add(context.build.with_inputs(rel, {context.build.filter(checks.found, rel->input())}));
  }
};

const Register<CheckEmptyInputFirst> check_empty_input_first_rule(
    {"CheckEmptyInputFirst", "join", RuleKind::exploration,
     "Looks whether a join's cheap and doubtful input has any row, before it starts on the dear ones."});

}  // namespace
}  // namespace optimizer
