// Each task of the cost-based search, run by itself.
#include "cascades/tasks.h"

#include <algorithm>

#include "toy.h"

namespace optimizer::cascades {
namespace {

struct TaskTest : ToySearchFixture {
  using Terms = std::vector<std::string>;

  Terms members(const char* term) {
    Terms terms;
    for (const Expression* expression : group(term)->logical) terms.push_back(text(expression->rel));
    return terms;
  }
  Expression* expression(const char* term) { return group(term)->logical[0]; }

  const Winner& optimize(const char* term, double bound = no_bound) {
    Winner& winner = group(term)->winner({});
    run_task<OptimizeGroup>(group(term), winner, bound);
    return winner;
  }
};

using ApplyRuleTest = TaskTest;

TEST_F(ApplyRuleTest, AddsAResultForEachBindingAndKeepsTheOriginal) {
  add_exploration("Lift", "f(g(X))", "h(X)");
  search().memo.copy_in(tree("g(y)"), group("g(x)"));
  run_task<ApplyRule>(expression("f(g(x))"), registry.find("Lift"));
  EXPECT_EQ(members("f(g(x))"), (Terms{"f(g(x))", "h(x)", "h(y)"}));
}

TEST_F(ApplyRuleTest, RunsOnceForAnExpression) {
  add_exploration("AToB", "a(X)", "b(X)");
  for (int i = 0; i < 2; ++i) run_task<ApplyRule>(expression("a(x)"), registry.find("AToB"));
  EXPECT_EQ(fired(), "AToB");
}

TEST_F(ApplyRuleTest, ObeysTheRulesCheck) {
  add_exploration("AToB", "a(X)", "b(X)").accepts = [](Rel) { return false; };
  run_task<ApplyRule>(expression("a(x)"), registry.find("AToB"));
  EXPECT_EQ(members("a(x)"), Terms{"a(x)"});
}

TEST_F(ApplyRuleTest, SkipsAnExpressionThatAMergeMadeADuplicate) {
  group("a(x)");
  Expression* duplicate = expression("a(y)");
  search().memo.copy_in(tree("y"), group("x"));
  ASSERT_TRUE(duplicate->is_duplicate);
  run_task<ApplyRule>(duplicate, registry.find("Implement"));
  EXPECT_EQ(fired(), "");
}

TEST_F(ApplyRuleTest, AnImplementationAddsAPhysicalExpression) {
  run_task<ApplyRule>(expression("a(x)"), registry.find("Implement"));
  ASSERT_EQ(group("a(x)")->physical.size(), 1U);
  EXPECT_EQ(group("a(x)")->physical[0]->logical, expression("a(x)"));
  EXPECT_EQ(members("a(x)"), Terms{"a(x)"});
}

TEST_F(ApplyRuleTest, KeepsApartGroupsThatReadDifferentOuterColumns) {
  const Rel ship = scan(table("ship"));
  const Rel dock = scan(table("dock"));
  const Rel nothing = build.no_rows(ship->columns);
  add_rule(info("Refute", RuleKind::exploration), match<Filter>(), [&](Rel, Results& out) { out.add(nothing); });
  Vec<Group*> probes;
  for (const int key : {0, 1}) {
    probes.push_back(search().memo.copy_in(build.filter(less(column(ship, 0), column(dock, key)), ship)));
    run_task<ApplyRule>(probes.back()->logical[0], registry.find("Refute"));
    EXPECT_EQ(probes.back()->live()->logical.size(), 2U);
  }
  EXPECT_NE(probes[0]->live(), probes[1]->live());
  EXPECT_TRUE(search().memo.copy_in(nothing)->representative->outer.empty());
}

TEST_F(ApplyRuleTest, KeepsAReaderOfACteApartFromATreeThatNeedsNone) {
  const Rel ship = scan(table("ship"));
  const Rel nothing = build.no_rows({column(ship, 0)});
  add_rule(info("Refute", RuleKind::exploration), match<CteScan>(), [&](Rel, Results& out) { out.add(nothing); });
  Group* reader = search().memo.copy_in(build.node(CteScan{make<Cte>("ships"), {{column(ship, 0), 0}}}));
  run_task<ApplyRule>(reader->logical[0], registry.find("Refute"));
  EXPECT_EQ(reader->live()->logical.size(), 2U);
  EXPECT_NE(search().memo.copy_in(nothing), reader->live());
}

TEST_F(ApplyRuleTest, HidesTheFurtherColumnsOfAResult) {
  const Rel ship = scan(table("ship"));
  const Rel wider = build.project({build.new_item(build.bigint(1), "one")}, scan(table("dock")));
  const Rel result = build.join(JoinKind::inner, build.boolean(true), ship, wider);
  add_rule(info("Widen", RuleKind::exploration), match<Filter>(), [&](Rel, Results& out) { out.add(result); });
  Group* target = search().memo.copy_in(build.filter(equals(column(ship, 0), 1), ship));
  run_task<ApplyRule>(target->logical[0], registry.find("Widen"));
  ASSERT_EQ(target->logical.size(), 2U);
  EXPECT_EQ(target->logical[1]->rel->columns, ship->columns);
}

using AddResultTest = TaskTest;

TEST_F(AddResultTest, AddsTheNormalFormToTheGroup) {
  normal_form = [&](Rel rel) { return tree("normal(" + text(rel) + ")"); };
  run_task<AddResult>(Results::Result{tree("y"), false}, group("x"));
  EXPECT_EQ(members("x"), (Terms{"x", "normal(y)"}));
}

TEST_F(AddResultTest, FinishesUnnormalizedResultsAndNoOthers) {
  normal_form = [&](Rel rel) { return tree("normal(" + text(rel) + ")"); };
  add_rule(info("Offer", RuleKind::exploration), any_scan(), [&](Rel, Results& out) {
    out.add(tree("finished"));
    out.add_unnormalized(tree("raw"));
  });
  run_task<ApplyRule>(expression("x"), registry.find("Offer"));
  EXPECT_EQ(members("x"), (Terms{"x", "finished", "normal(raw)"}));
}

using OptimizeExpressionTest = TaskTest;

TEST_F(OptimizeExpressionTest, RunsRulesByPriorityAndThenByName) {
  add_exploration("Low", "a(X)", "b(X)", -1);
  add_exploration("TiedB", "a(X)", "c(X)", 1);
  add_exploration("TiedA", "a(X)", "d(X)", 1);
  add_exploration("Urgent", "a(X)", "e(X)", 2);
  run_task<OptimizeExpression>(expression("a(x)"), false);
  EXPECT_EQ(fired(), "Urgent TiedA TiedB Implement Low");
}

TEST_F(OptimizeExpressionTest, LeavesImplementationForLaterWhenExploring) {
  add_exploration("AToB", "a(X)", "b(X)");
  run_task<OptimizeExpression>(expression("a(x)"), true);
  EXPECT_EQ(fired(), "AToB");
  run_task<OptimizeExpression>(expression("a(x)"), false);
  EXPECT_EQ(fired(), "AToB Implement");
}

TEST_F(OptimizeExpressionTest, FirstExploresJustTheInputsThatAPatternLooksInto) {
  add_exploration("AToB", "a(X)", "b(X)");
  add_exploration("Lift", "j(b(X), Y)", "k(X, Y)");
  run_task<OptimizeExpression>(expression("j(a(x), a(y))"), true);
  EXPECT_EQ(fired(), "AToB Lift");
  EXPECT_EQ(members("j(a(x), a(y))"), (Terms{"j(a(x), a(y))", "k(x, a(y))"}));
  EXPECT_EQ(members("a(y)"), Terms{"a(y)"});
}

TEST_F(OptimizeExpressionTest, SkipsDisabledRulesAndHeuristicOnes) {
  add_exploration("Disabled", "a(X)", "b(X)");
  add_rule(info("Heuristic", RuleKind::rewrite), "a(X)", "c(X)");
  options.disabled.set(registry.find("Disabled")->index);
  run_task<OptimizeExpression>(expression("a(x)"), false);
  EXPECT_EQ(fired(), "Implement");
}

using ExploreGroupTest = TaskTest;

TEST_F(ExploreGroupTest, ReachesEveryAlternativeAndImplementsNone) {
  add_exploration("AToB", "a(X)", "b(X)");
  add_exploration("BToC", "b(X)", "c(X)");
  run_task<ExploreGroup>(group("a(x)"));
  EXPECT_EQ(members("a(x)"), (Terms{"a(x)", "b(x)", "c(x)"}));
  EXPECT_TRUE(group("a(x)")->physical.empty());
}

TEST_F(ExploreGroupTest, ARuleThatUndoesItselfFiresOnceEachWay) {
  add_exploration("Commute", "j(X, Y)", "j(Y, X)");
  for (int i = 0; i < 2; ++i) run_task<ExploreGroup>(group("j(x, y)"));
  EXPECT_EQ(members("j(x, y)"), (Terms{"j(x, y)", "j(y, x)"}));
  EXPECT_EQ(fired(), "Commute Commute");
}

TEST_F(ExploreGroupTest, CommutingAndAssociatingReachAllTwelveTreesOfThreeInputs) {
  add_exploration("Commute", "j(X, Y)", "j(Y, X)");
  add_exploration("Associate", "j(j(X, Y), Z)", "j(X, j(Y, Z))");
  run_task<ExploreGroup>(group("j(j(x, y), z)"));
  // Any of the three inputs on either side of a group that has both orders of the other two.
  EXPECT_EQ(std::ranges::count(group("j(j(x, y), z)")->logical, false, &Expression::is_duplicate), 6);
  for (const char* pair : {"j(x, y)", "j(x, z)", "j(y, z)"}) {
    EXPECT_EQ(std::ranges::count(group(pair)->logical, false, &Expression::is_duplicate), 2) << pair;
  }
}

using DeriveStatsTest = TaskTest;

TEST_F(DeriveStatsTest, EstimatesAGroupFromItsInputs) {
  set_rows("x", 20);
  set_rows("y", 30);
  Group* product = group("j(x, y)");
  ASSERT_EQ(product->derived, nullptr);
  run_task<DeriveStats>(product);
  ASSERT_NE(product->derived, nullptr);
  EXPECT_DOUBLE_EQ(product->derived->stats.rows, 600);
}

TEST_F(DeriveStatsTest, RunsForEveryGroupThatIsOptimised) {
  optimize("j(f(x), y)");
  for (const Group* optimised : search().memo.groups()) EXPECT_NE(optimised->derived, nullptr);
}

struct EnforceAndCostTest : TaskTest {
  const PhysicalPlan* cost(const char* term, double& bound) {
    run_task<ApplyRule>(expression(term), registry.find("Implement"));
    Goal goal{group(term), group(term)->winner({}), bound};
    run_task<EnforceAndCost>(goal, group(term)->physical.at(0));
    bound = goal.upper_bound;
    return goal.winner.plan;
  }
};

TEST_F(EnforceAndCostTest, SuspendsForEachInputAndLowersTheBound) {
  costs = {{"j", 1}, {"x", 10}, {"y", 100}};
  double bound = no_bound;
  const PhysicalPlan* plan = cost("j(x, y)", bound);
  ASSERT_EQ(text(plan), "j(x, y)");
  EXPECT_EQ(plan->cost.total, 111);
  EXPECT_EQ(bound, 111);
  EXPECT_EQ(costed, (Terms{"j", "x", "y"}));
}

TEST_F(EnforceAndCostTest, GivesUpAtTheFirstInputThatBreaksTheBound) {
  costs = {{"j", 5}, {"x", 10}};
  double bound = 12;
  EXPECT_EQ(cost("j(x, y)", bound), nullptr);
  EXPECT_EQ(costed, (Terms{"j", "x"}));
  EXPECT_EQ(group("x")->winner({}).lower_bound, 12 - 5);
}

TEST_F(EnforceAndCostTest, PutsAnEnforcerOverItsOwnGroup) {
  Goal goal{group("x"), group("x")->winner(in_order()), no_bound};
  run_task<EnforceAndCost>(goal);
  ASSERT_EQ(text(goal.winner.plan), "sort(x)");
  EXPECT_EQ(&goal.winner.plan->input(), group("x")->winner({}).plan);
}

using OptimizeGroupTest = TaskTest;

TEST_F(OptimizeGroupTest, FindsTheCheapestAlternativeAtEveryLevel) {
  add_exploration("AToB", "a(X)", "b(X)");
  add_exploration("BToC", "b(X)", "c(X)");
  add_exploration("XToY", "x", "y");
  costs = {{"a", 30}, {"b", 10}, {"c", 20}, {"x", 2}, {"y", 1}};
  const Winner& winner = optimize("a(x)");
  ASSERT_EQ(text(winner.plan), "b(y)");
  EXPECT_EQ(winner.plan->goal, 11);
  EXPECT_FALSE(winner.in_progress);
}

TEST_F(OptimizeGroupTest, RemembersABoundThatFailed) {
  costs = {{"x", 10}};
  const Winner& failed = optimize("x", 8);
  EXPECT_EQ(failed.plan, nullptr);
  EXPECT_EQ(failed.lower_bound, 8);

  EXPECT_EQ(optimize("f(x)", 9).plan, nullptr);
  EXPECT_EQ(costed, (Terms{"x", "f"}));
}

TEST_F(OptimizeGroupTest, SearchesAgainUnderALooserBound) {
  costs = {{"x", 10}};
  ASSERT_EQ(optimize("x", 8).plan, nullptr);
  EXPECT_EQ(text(optimize("f(x)", 12).plan), "f(x)");
}

TEST_F(OptimizeGroupTest, AWorkerReusesTheLeadersPlan) {
  const PhysicalPlan* in_leader = optimize("x").plan;
  EXPECT_EQ(search().best_plan(tree("x"), {.distribution = Distribution::replicated}), in_leader);
  EXPECT_EQ(costed, Terms{"x"});
}

}  // namespace
}  // namespace optimizer::cascades
