// The cost-based search as a whole, over toy rules and costs.
#include <algorithm>

#include "base/interrupt.h"
#include "toy.h"

namespace optimizer::cascades {
namespace {

using SearchTest = ToySearchFixture;

TEST_F(SearchTest, ASharedGroupIsPlannedOnce) {
  EXPECT_EQ(best("j(f(x), g(x))"), "j(f(x), g(x))");
  EXPECT_EQ(std::ranges::count(costed, "x"), 1);
}

TEST_F(SearchTest, ThereIsNoPlanWithoutAnImplementation) {
  options.disabled.set(registry.find("Implement")->index);
  EXPECT_EQ(best("f(x)"), "no plan");
}

TEST_F(SearchTest, AGroupThatIsMergedWhileItIsOptimisedGetsTheBetterPlan) {
  add_exploration("ExpensiveToCheap", "costly(X)", "cheap(X)");
  costs = {{"costly", 100}};
  EXPECT_EQ(best("j(cheap(x), costly(x))"), "j(cheap(x), cheap(x))");
  EXPECT_EQ(group("costly(x)"), group("cheap(x)"));
}

TEST_F(SearchTest, AGroupThatBecomesItsOwnInputStillGetsAPlan) {
  add_exploration("Drop", "noop(X)", "X");
  EXPECT_EQ(best("f(noop(noop(x)))"), "f(x)");
}

using EnforcerTest = ToySearchFixture;

TEST_F(EnforcerTest, SuppliesAnOrderThatNoOperatorHas) {
  EXPECT_EQ(best("f(x)", in_order()), "sort(f(x))");
  EXPECT_EQ(best("f(x)"), "f(x)");
}

TEST_F(EnforcerTest, IsLeftOutWhereOperatorsPassTheOrderUp) {
  keeps_order = {"f", "x"};
  EXPECT_EQ(best("f(x)", in_order()), "f(x)");
}

TEST_F(EnforcerTest, LosesToAnOrderedAlternativeThatCostsLessThanSorting) {
  add_exploration("UseIndex", "heap", "index");
  keeps_order = {"index"};
  costs = {{"heap", 10}, {"index", 14}, {"sort", 5}};
  EXPECT_EQ(best("heap", in_order()), "index");
  EXPECT_EQ(best("heap"), "heap");
}

TEST_F(EnforcerTest, BeatsAnExpensiveOrderedAlternativeUnlessFewRowsAreRead) {
  add_exploration("UseIndex", "heap", "index");
  keeps_order = {"index"};
  costs = {{"heap", 10}, {"index", 40}, {"sort", 5}};
  EXPECT_EQ(best("heap", in_order()), "sort(heap)");
  Required first_rows = in_order();
  first_rows.fraction = 0.25;
  EXPECT_EQ(best("heap", first_rows), "index");
}

struct BoundTest : ToySearchFixture {
  BoundTest() {
    add_exploration("Detour", "f(x)", "costly(y)");
    costs = {{"costly", 100}};
  }
};

TEST_F(BoundTest, TheInputOfAHopelessAlternativeIsNeverPlanned) {
  EXPECT_EQ(best("f(x)"), "f(x)");
  EXPECT_TRUE(contains(costed, "costly"));
  EXPECT_FALSE(contains(costed, "y"));
}

TEST_F(BoundTest, WithoutPruningItIs) {
  options.prune = false;
  EXPECT_EQ(best("f(x)"), "f(x)");
  EXPECT_TRUE(contains(costed, "y"));
}

struct SchedulerTest : ToySearchFixture {
  // Logs its name, and pushes its children in order.
  struct Logged final : Task {
    Logged(std::string& log, char name, Span<Task*> children) : log(log), name(name), children(keep(children)) {}
    void run(Search& search) override {
      log += name;
      for (Task* child : children) search.scheduler.push(child);
    }

    std::string& log;
    char name;
    Span<Task*> children;
  };

  Task* task(char name, Span<Task*> children = {}) { return make<Logged>(log, name, children); }

  std::string log;
};

TEST_F(SchedulerTest, TheLastTaskPushedRunsFirst) {
  search().scheduler.run(task('a', {task('b'), task('c', {task('d'), task('e')})}), search());
  EXPECT_EQ(log, "acedb");
}

TEST_F(SchedulerTest, ANestedRunLeavesItsCallersTasksWaiting) {
  search().scheduler.push(task('w'));
  search().scheduler.run(task('a', {task('b')}), search());
  EXPECT_EQ(log, "ab");
}

struct TimeoutTest : ToySearchFixture {
  TimeoutTest() {
    add_exploration("Improve", "costly(X)", "cheap(X)");
    costs = {{"costly", 100}};
    settings.timeout_ms = 100;
  }

  // Each firing offers one more leaf and takes a millisecond, so only the clock can end the search.
  void add_endless_rule(Need need) {
    RuleInfo endless = info("Endless", RuleKind::exploration);
    endless.need = need;
    add_rule(endless, any_scan(), [this](Rel, Results& out) {
      ASSERT_LT(++clock.now_ms, 1000) << "the search ignores its clock";
      out.add(tree("leaf" + std::to_string(clock.now_ms)));
    });
  }

  std::optional<Reason> reason_for_giving_up(const char* term) {
    try {
      best(term);
    } catch (const Unsupported& unsupported) {
      return unsupported.reason;
    }
    return std::nullopt;
  }
};

TEST_F(TimeoutTest, BeforeItTheSearchExplores) {
  clock.now_ms = 99;
  EXPECT_EQ(best("costly(x)"), "cheap(x)");
  EXPECT_FALSE(search().scheduler.is_short_of_time());
}

TEST_F(TimeoutTest, AfterItThePlanIsCompletedWithoutOptionalExploration) {
  clock.now_ms = 100;
  EXPECT_EQ(best("costly(x)", in_order()), "sort(costly(x))");
  EXPECT_TRUE(search().scheduler.is_short_of_time());
}

TEST_F(TimeoutTest, AfterItARequiredRuleStillFires) {
  RuleInfo required = info("Required", RuleKind::exploration);
  required.need = Need::required;
  add_rule(required, "costly(X)", "needed(X)");
  clock.now_ms = 149;
  EXPECT_EQ(best("costly(x)"), "needed(x)");
  EXPECT_FALSE(search().scheduler.is_out_of_time());
}

TEST_F(TimeoutTest, HalfAsLongAgainTheFirstCompletePlanWillDo) {
  RuleInfo required = info("Required", RuleKind::exploration);
  required.need = Need::required;
  add_rule(required, "costly(X)", "needed(X)");
  clock.now_ms = 150;
  EXPECT_EQ(best("costly(x)"), "costly(x)");
}

TEST_F(TimeoutTest, ReachedMidwayItKeepsTheAlternativesFoundSoFar) {
  add_endless_rule(Need::optional);
  EXPECT_EQ(best("costly(x)"), "cheap(x)");
  EXPECT_TRUE(search().scheduler.is_short_of_time());
}

TEST_F(TimeoutTest, AtTwiceItsLengthTheSearchGivesUp) {
  clock.now_ms = 200;
  EXPECT_EQ(reason_for_giving_up("x"), Reason::timeout);
}

TEST_F(TimeoutTest, ARequiredRuleCannotRunForEver) {
  add_endless_rule(Need::required);
  EXPECT_EQ(reason_for_giving_up("x"), Reason::timeout);
  EXPECT_GE(clock.now_ms, 200);
}

TEST_F(TimeoutTest, ZeroMeansNone) {
  settings.timeout_ms = 0;
  clock.now_ms = 1e9;
  EXPECT_EQ(best("costly(x)"), "cheap(x)");
}

}  // namespace
}  // namespace optimizer::cascades
