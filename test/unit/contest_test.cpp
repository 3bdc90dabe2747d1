// Autopilot's decisions, with made-up times and a fake clock.
#include "autopilot/contest.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace optimizer::autopilot {
namespace {

using enum Candidate;

// Runs a statement as the server would, given how long each candidate truly takes.
struct ContestTest : testing::Test {
  ContestTest() { contest.admit(stock); }

  Times noisy(Candidate candidate) {
    const double factor = 1 + noise * std::exponential_distribution<>()(random);
    return {truth.at(candidate).planning_ms * factor, truth.at(candidate).execution_ms * factor};
  }

  // Returns what the user waited.
  double execute() {
    now += seconds_between_calls;
    double waited_ms = 0;
    if (const auto trial = contest.due_trial(now)) {
      ++trials;
      contest.begin_trial(*trial, now);
      Times times = noisy(trial->challenger);
      const bool finishes = times.planning_ms + times.execution_ms <= trial->budget_ms;
      if (!finishes) times.execution_ms = std::max(0.0, trial->budget_ms - times.planning_ms);
      const Candidate before = contest.holder();
      contest.record_trial(trial->challenger, times, finishes, now);
      changes += contest.holder() != before ? 1 : 0;
      waited_ms = times.planning_ms + times.execution_ms;
      if (finishes) return waited_ms;
    }
    const Times times = noisy(contest.holder());
    contest.record(contest.holder(), times, is_reused);
    return waited_ms + times.execution_ms + (is_reused ? 0 : times.planning_ms);
  }

  double execute(int calls) {
    double total_ms = 0;
    for (int call = 0; call < calls; ++call) total_ms += execute();
    return total_ms;
  }

  Contest contest{own};
  std::map<Candidate, Times> truth;
  bool is_reused = false;
  double noise = 0;
  Seconds now = 1000;
  Seconds seconds_between_calls = 1;
  int trials = 0;
  int changes = 0;
  std::mt19937 random{1};
};

TEST_F(ContestTest, AFarBetterPlanTakesOverWithinFiveCalls) {
  truth = {{own, {1, 500}}, {stock, {0.2, 5}}};
  execute(5);
  EXPECT_EQ(contest.holder(), stock);
  EXPECT_EQ(contest.ground(), Contest::Ground::faster);
  execute(10);
  EXPECT_NEAR(contest.saved_ms(), 10 * (501 - 5.2), 1);
}

TEST_F(ContestTest, OneWinIsNotEnough) {
  truth = {{own, {1, 100}}, {stock, {0.2, 10}}};
  execute(3);
  truth[stock].execution_ms = 200;
  execute(50);
  EXPECT_EQ(changes, 0);
}

TEST_F(ContestTest, ACandidateThatIsNotAdmittedGetsNoTrial) {
  contest = Contest(own);
  truth = {{own, {1, 500}}};
  execute(500);
  EXPECT_EQ(trials, 0);
}

TEST_F(ContestTest, OneDisturbedTrialDoesNotShutOutTheBetterPlan) {
  truth = {{own, {1, 9}}, {stock, {0.2, 20}}};
  execute(3);
  ASSERT_EQ(trials, 1);
  truth[stock].execution_ms = 6;
  execute(7);
  EXPECT_EQ(contest.holder(), stock);
}

TEST_F(ContestTest, StockMayWarmUpAgainstAHolderThatMostlyPlans) {
  truth = {{own, {3, 0.5}}, {stock, {1, 15}}};
  while (trials < 2) execute();
  truth[stock].execution_ms = 0.5;
  execute(10 - static_cast<int>(contest.calls()));
  EXPECT_EQ(contest.holder(), stock);
}

TEST_F(ContestTest, WarmingUpCostsAHopelessPlanOneTrialMore) {
  truth = {{own, {3, 0.5}}, {stock, {1, 1e5}}};
  execute(100);
  EXPECT_EQ(trials, 3);
}

TEST_F(ContestTest, ALostTrialThatAnswersHasWastedTheHoldersPlanning) {
  truth = {{own, {4, 6}}, {stock, {1, 8.5}}};
  execute(3);
  EXPECT_DOUBLE_EQ(contest.saved_ms(), 10 - (4 + 9.5));
}

TEST_F(ContestTest, NoCallPaysMoreThanItsUsualTimeAgain) {
  truth = {{own, {1, 99}}, {stock, {0.2, 100'000}}};
  for (int call = 0; call < 1000; ++call) ASSERT_LE(execute(), 200.01);
  EXPECT_GT(trials, 1);
}

TEST_F(ContestTest, LostTrialsBeyondTheFirstThreeStayUnderTwoPercent) {
  truth = {{own, {1, 99}}, {stock, {0.2, 1e5}}, {informed, {1, 1e5}}, {earlier, {1, 1e5}}};
  contest.admit(informed);
  contest.admit(earlier);
  seconds_between_calls = 100'000;  // Every loser's wait is over at each call.
  EXPECT_LE(execute(1000), 100 * (1000 * 1.02 + 3) + 1);
  EXPECT_GT(trials, 15);
}

TEST_F(ContestTest, EqualPlansDoNotFlapUnderNoise) {
  truth = {{own, {0.5, 10}}, {stock, {0.5, 10}}};
  noise = 0.5;
  execute(100'000);
  EXPECT_LE(changes, 1);
}

TEST_F(ContestTest, AClearlyBetterPlanWinsAndStaysUnderNoise) {
  truth = {{own, {0.5, 30}}, {stock, {0.5, 10}}};
  noise = 0.3;
  execute(20'000);
  EXPECT_EQ(contest.holder(), stock);
  EXPECT_EQ(changes, 1);
}

TEST_F(ContestTest, AStatementThatRunsShorterThanWePlanGoesToStockAndComesBackWhenSlow) {
  truth = {{own, {2, 0.1}}, {stock, {0.2, 0.3}}};
  execute(1000);
  EXPECT_EQ(contest.holder(), stock);
  EXPECT_EQ(contest.ground(), Contest::Ground::quicker_to_plan);
  EXPECT_EQ(trials, 3) << "our planning alone takes longer than the stock plan";
  truth[stock].execution_ms = 50;
  execute(10);
  EXPECT_EQ(contest.holder(), own);
}

TEST_F(ContestTest, PlanningDoesNotCountForACachedPlan) {
  truth = {{own, {2, 1}}, {stock, {0.01, 1.05}}};
  is_reused = true;
  execute(1000);
  EXPECT_EQ(changes, 0);
}

TEST_F(ContestTest, ADriftBringsALoserBackAtOnce) {
  truth = {{own, {1, 10}}, {stock, {0.2, 40}}};
  execute(20);
  EXPECT_EQ(contest.time_before_drift(), std::nullopt);
  truth[own].execution_ms = 400;
  execute(3);
  EXPECT_EQ(contest.time_before_drift(), 11);
  execute(4);
  EXPECT_EQ(contest.holder(), stock);
}

TEST_F(ContestTest, OneSlowExecutionIsNoDrift) {
  truth = {{own, {1, 10}}, {stock, {0.2, 40}}};
  execute(20);
  const int before = trials;
  contest.record(own, {1, 5000}, false);
  execute(20);
  EXPECT_EQ(trials, before);
}

TEST_F(ContestTest, DdlBringsALoserBackAtOnce) {
  truth = {{own, {1, 10}}, {stock, {0.2, 40}}};
  execute(20);
  truth[stock].execution_ms = 1;
  execute(20);
  EXPECT_EQ(contest.holder(), own);
  contest.reopen();
  execute(3);
  EXPECT_EQ(contest.holder(), stock);
}

TEST_F(ContestTest, ALoserOfARareStatementIsTriedAgainAfterADay) {
  truth = {{own, {1, 10}}, {stock, {0.2, 40}}};
  execute(5);
  EXPECT_FALSE(contest.due_trial(now + 23 * 3600));
  EXPECT_TRUE(contest.due_trial(now + 24 * 3600));
}

TEST_F(ContestTest, ACancelCountsAgainstItsPlan) {
  truth = {{own, {1, 1e9}}, {stock, {0.2, 40}}};
  contest.record_cancel(own, {1, 1000});
  execute(1);
  EXPECT_EQ(contest.holder(), stock);
  EXPECT_EQ(contest.ground(), Contest::Ground::after_cancel);
}

TEST_F(ContestTest, AnEarlyCancelSaysNothing) {
  truth = {{own, {1, 100}}, {stock, {0.2, 400}}};
  execute(10);
  contest.record_cancel(own, {1, 3});
  EXPECT_EQ(contest.usual_ms(own), 101);
  EXPECT_EQ(contest.calls(), 10);
}

TEST_F(ContestTest, OnlyOneTrialRunsAtATimeUnlessItIsLost) {
  truth = {{own, {1, 100}}};
  execute(2);
  contest.begin_trial(*contest.due_trial(now), now);
  EXPECT_FALSE(contest.due_trial(now + 0.1));
  EXPECT_TRUE(contest.due_trial(now + 10));
}

TEST_F(ContestTest, AChallengerWithTheHoldersPlanIsDropped) {
  truth = {{own, {1, 100}}};
  execute(2);
  contest.record_no_contest(stock, 0.3);
  execute(1000);
  EXPECT_EQ(trials, 0);
}

TEST(Contest, TrustsTheBypassUntilAnotherPlanRunsOrAPlanIsCached) {
  Contest bypassed(stock);
  bypassed.record(stock, {0.1, 0.1}, /*is_reused=*/false);
  EXPECT_FALSE(bypassed.is_always_bypassed());
  for (int call = 0; call < 30; ++call) bypassed.record(stock, {0.1, 0.1}, /*is_reused=*/false);
  EXPECT_TRUE(bypassed.is_always_bypassed());
  for (const bool is_cached : {false, true}) {
    Contest later = bypassed;
    later.record(is_cached ? stock : own, {0.1, 0.1}, is_cached);
    EXPECT_FALSE(later.is_always_bypassed());
  }
}

TEST_F(ContestTest, AWinnerOnEasyValuesDoesNotKeepTheHardOnes) {
  const std::map<Candidate, Times> easy{{own, {0.6, 0.05}}, {stock, {0.1, 0.05}}};
  const std::map<Candidate, Times> hard{{own, {0.6, 5}}, {stock, {0.1, 240}}};
  double total_ms = 0;
  double own_ms = 0;
  for (int call = 0; call < 20000; ++call) {
    truth = call >= 10 && random() % 4 == 0 ? hard : easy;
    total_ms += execute();
    own_ms += truth.at(own).planning_ms + truth.at(own).execution_ms;
  }
  EXPECT_EQ(contest.holder(), own);
  EXPECT_GE(changes, 1);
  EXPECT_LT(total_ms, 1.05 * own_ms);
}

}  // namespace
}  // namespace optimizer::autopilot
