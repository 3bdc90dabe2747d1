//   Output(... Join(L, R) ...)  =>  Output(Filter[EXISTS (R')](... Join(L, R) ...))
// R is a cheap input that may well have no rows, and then the statement has none either. R' is a second copy, so R must
// be repeatable, and infallible, as it now runs in any case. Why: the best plan for the rows that R is expected to have
// may start workers, build hash tables or read all of L before it comes to R.
#include "base/interrupt.h"
#include "hints/guide.h"
#include "ir/rewrite.h"
#include "ir/same_tree.h"
#include "physical/operator.h"
#include "rule_api/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

constexpr std::size_t most_checks = 3;  // Each is one more subquery to plan and to run.

// Walks the best plan, and collects an EXISTS test for each input that is worth checking first.
struct Checks {
  RuleContext& context;
  Vec<ScalarRef> found;

  // `saving` is the cost that the statement incurs before it finds that `plan` is empty, which a check would avoid.
  void visit(const PhysicalPlan& plan, double saving) {
    check_interrupts();
    const bool saves_enough = context.is_wanted(saving >= context.promise().empty_check_saving);
    if (saves_enough && !plan.is_enforcer() && consider(plan, saving)) return;
    for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
      if (const auto before = plan.op().cost_until_empty(plan, i)) visit(plan.input(i), saving + *before);
    }
  }

  // Adds a test for `plan`, unless an equal one exists, if it is a filtered input that may be empty and is cheap beside
  // `saving`. Returns whether the input qualifies.
  bool consider(const PhysicalPlan& plan, double saving) {
    Builder& build = context.build;
    const Rel rel = plan.rel->is<Scan>() ? without_outer_references(build, plan.rel) : plan.rel;
    constexpr unsigned unsafe = Features::fallible | Features::unrepeatable | Features::leader_only |
                                Features::has_subplan | Features::reads_cte;
    const bool filters = rel->is<Scan>() ? !rel->as<Scan>().filter->is_literal() : rel->is<Filter>();
    if (found.size() == most_checks || !filters || !rel->outer.empty() || rel->has(unsafe) ||
        !context.is_wanted(context.estimator.may_be_empty(rel)))
      return false;
    hints::Guide* guide = hints::guide_with_outline(context.settings);
    if (guide != nullptr && !guide->outlines_initplan_of(rel)) return false;
    const PhysicalPlan* alone = context.subplanner.best_plan(rel, {});
    const double expected_saving = context.settings.costs.risk.chance_of_surprise * saving;
    if (alone == nullptr || !context.is_wanted(alone->cost.total <= expected_saving)) return false;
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
    const bool is_existence_test = rel->columns.empty();  // Such as this rule's own EXISTS subqueries.
    return !is_existence_test && rel->outer.empty() && !rel->has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Checks checks{context};
    // An outline that has these checks has no plan yet. Any other plan shows as well which inputs must have rows.
    const PhysicalPlan* plan = context.best_plan != nullptr ? context.best_plan : context.subplanner.best_plan(rel, {});
    if (plan != nullptr) checks.visit(*plan, 0);
    if (checks.found.empty()) return;
    static const RuleMask this_rule = rules_named({"CheckEmptyInputFirst"});
    const auto add = [&](Span<ScalarRef> tests) {
      out.add(context.build.with_inputs(rel, {context.build.filter(tests, rel->input())}), {.at_root = this_rule});
    };
    add(checks.found);
    if (hints::guide_with_outline(context.settings) == nullptr) return;
    // The copies of an inlined CTE have the same tables, so an outline that checks one of them lets all qualify.
    for (unsigned subset = 1; subset + 1 < 1U << checks.found.size(); ++subset) {
      Vec<ScalarRef> tests;
      for (std::size_t i = 0; i < checks.found.size(); ++i) {
        if ((subset >> i & 1) != 0) tests.push_back(checks.found[i]);
      }
      add(tests);
    }
  }
};

const Register<CheckEmptyInputFirst> check_empty_input_first_rule(
    {"CheckEmptyInputFirst", "join", RuleKind::exploration,
     "Tests whether a join's cheap input is empty before starting on the expensive inputs.", Need::optional, 0,
     Phase::post_pass});

}  // namespace
}  // namespace optimizer
