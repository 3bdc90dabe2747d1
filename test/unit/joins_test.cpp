// Join estimates, and the enumerators that rest on them.
#include <algorithm>
#include <numeric>
#include <set>

#include "enumerators.h"
#include "random_joins.h"

namespace optimizer {
namespace {

constexpr double rounding = 1e-9;

using JoinEstimateTest = Fixture;

TEST_F(JoinEstimateTest, AJoinToAKeyKeepsTheShareOfRowsThatTheKeysSideKeeps) {
  FakeTable& docks = table("dock", 100);
  add_primary_key(docks, 0);
  docks.distinct[1] = 4;
  FakeTable& ships = table("ship", 5000);
  ships.distinct[1] = 100;
  const Rel dock = scan(docks);
  const Rel ship = scan(ships);
  const auto rows = [&](JoinKind kind, Rel right) {
    return estimator.rows(build.join(kind, build.equate(column(ship, 1), column(dock, 0)), ship, right));
  };
  const Rel one_zone = build.filter(equals(column(dock, 1), 1), dock);
  EXPECT_NEAR(rows(JoinKind::inner, dock), 5000, 1);
  EXPECT_NEAR(rows(JoinKind::inner, one_zone), 1250, 1);
  EXPECT_NEAR(rows(JoinKind::semi, one_zone), 1250, 1);
  EXPECT_NEAR(rows(JoinKind::anti, one_zone), 3750, 1);
  EXPECT_NEAR(rows(JoinKind::left, one_zone), 5000, 1);
}

TEST_F(JoinEstimateTest, AValueThatIsCommonOnBothSidesDominates) {
  const auto with_common = [&](const char* name, double value) {
    FakeTable& made = table(name, 1000);
    made.distinct[0] = 501;
    made.frequencies = {make<Frequencies>(Frequencies{server.integer_type(), false, {{{value, 0}, 0.5}}, {}, 0.5})};
    return scan(made);
  };
  const auto rows = [&](Rel a, Rel b) {
    return estimator.rows(build.join(JoinKind::inner, build.equate(column(a, 0), column(b, 0)), a, b));
  };
  EXPECT_NEAR(rows(with_common("post", 7), with_common("badge", 7)), 500 * 500 + 500, 1);
  EXPECT_NEAR(rows(with_common("post", 7), with_common("badge", 8)), 500 + 500 + 499, 1);
}

// Null if that order is not legal.
Rel left_deep_tree(const JoinGraph& graph, const std::vector<std::size_t>& order) {
  InputSet joined = InputSet::only(order[0]);
  Rel tree = graph.vertex(order[0]).rel;
  for (std::size_t i = 1; i < order.size(); ++i) {
    const InputSet next = InputSet::only(order[i]);
    if (!graph.can_join(joined, next)) return nullptr;
    tree = graph.join(joined, tree, next, graph.vertex(order[i]).rel);
    joined |= next;
  }
  return tree;
}

TEST_F(JoinEstimateTest, IsTheSameForEveryOrder) {
  int above_one_row = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const JoinGraph graph(build, random_join(*this, seed, {.inputs = 5, .shares_keys = true}));
    const double expected = JoinEstimate(graph, estimator).rows(graph.all());
    above_one_row += expected > 1 ? 1 : 0;
    std::vector<std::size_t> order(graph.size());
    std::iota(order.begin(), order.end(), 0);
    do {
      const Rel tree = left_deep_tree(graph, order);
      if (tree == nullptr) continue;
      ASSERT_NEAR(estimator.rows(tree), expected, rounding * expected)
          << "seed " << seed << ", order " << testing::PrintToString(order);
    } while (std::ranges::next_permutation(order).found);
  }
  EXPECT_GT(above_one_row, 25) << "estimates that are clamped to one row agree trivially";
}

struct EnumeratorTest : Fixture {
  JoinTable table_for(const JoinGraph& graph) { return {graph, search.model(), search}; }

  RealSearch search{*this};
};

using DpTest = EnumeratorTest;

// Tries every split of every set, short of cross products. Counting upwards puts each set after its subsets.
void enumerate_by_brute_force(JoinTable& table) {
  const JoinGraph& graph = table.graph();
  for (InputSet set = InputSet::only(0); !set.empty(); set = set.next_subset_of(graph.all())) {
    for (InputSet part = InputSet().next_subset_of(set); part != set; part = part.next_subset_of(set)) {
      const InputSet rest = set - part;
      if (table.has(part) && table.has(rest) && graph.neighbours(part).intersects(rest)) table.combine(part, rest);
    }
  }
}

TEST_F(DpTest, FindsTheOptimumOfEverySetThatBruteForceFinds) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const JoinGraph graph(build, random_join(*this, seed, {.inputs = 3 + static_cast<int>(seed % 6)}));
    JoinTable dp = table_for(graph);
    JoinTable brute_force = table_for(graph);
    ASSERT_TRUE(enumerate_by_dp(dp, ample_pairs));
    enumerate_by_brute_force(brute_force);
    for (InputSet set = InputSet::only(0); !set.empty(); set = set.next_subset_of(graph.all())) {
      ASSERT_EQ(dp.has(set), brute_force.has(set));
      if (!dp.has(set)) continue;
      ASSERT_NEAR(dp.cost(set), brute_force.cost(set), rounding * dp.cost(set));
    }
  }
}

TEST_F(DpTest, NeverLosesToGreedyAndSometimesBeatsIt) {
  int wins = 0;
  for (unsigned seed = 0; seed < 50; ++seed) {
    const JoinGraph graph(build, random_join(*this, seed, {.inputs = 7}));
    JoinTable dp = table_for(graph);
    JoinTable greedy = table_for(graph);
    ASSERT_TRUE(enumerate_by_dp(dp, ample_pairs));
    enumerate_greedily(greedy);
    const double ratio = dp.cost(graph.all()) / greedy.cost(graph.all());
    EXPECT_LE(ratio, 1 + rounding) << "seed " << seed;
    wins += ratio < 1 - rounding ? 1 : 0;
  }
  EXPECT_GT(wins, 0);
}

TEST_F(DpTest, DeclinesAGraphWithMorePairsThanItsBudget) {
  const JoinGraph graph(build, random_join(*this, 1, {.inputs = 8}));
  JoinTable dp = table_for(graph);
  EXPECT_FALSE(enumerate_by_dp(dp, 10));
  EXPECT_FALSE(dp.has(InputSet::first_n(2)));
}

TEST_F(DpTest, LeavesACrossProductToGreedy) {
  FlatJoin join = random_join(*this, 1, {.inputs = 4, .inner_only = true});
  join.where.clear();
  const JoinGraph graph(build, join);
  JoinTable joins = table_for(graph);
  EXPECT_FALSE(enumerate_by_dp(joins, ample_pairs));
  enumerate_greedily(joins);
  EXPECT_TRUE(joins.has(graph.all()));
}

TEST_F(EnumeratorTest, TwoInputsWithTheSameColumnsDoNotWaitForEachOther) {
  const Rel ship = scan(table("ship"));
  const Rel crew = scan(table("crew"));
  const JoinMember manned{JoinKind::left, build.equate(column(ship, 0), column(crew, 0))};
  const JoinGraph graph(build, {{ship, crew, crew}, {{JoinKind::inner, build.boolean(true)}, manned, manned}, {}});
  for (const Enumerator& enumerator : enumerators) {
    JoinTable joins = table_for(graph);
    EXPECT_FALSE(enumerator.trees(joins).empty()) << enumerator.name;
  }
}

// The leaves of a join tree, and its predicates with the kind of join that tests each.
struct Contents {
  explicit Contents(Rel tree) { add(tree); }

  void add(Rel rel) {
    if (rel->is<Scan>()) {
      inputs.insert(rel);
      return;
    }
    const JoinMember test =
        rel->is<Filter>() ? JoinMember{JoinKind::inner, rel->as<Filter>().predicate} : *as_any_join(rel);
    for (const ScalarRef conjunct : conjuncts(test.on)) predicates.emplace(test.kind, conjunct);
    for (const Rel input : rel->inputs) add(input);
  }

  std::multiset<Rel> inputs;
  std::multiset<std::pair<JoinKind, ScalarRef>> predicates;
};

struct EveryEnumeratorTest : EnumeratorTest, testing::WithParamInterface<Enumerator> {};

TEST_P(EveryEnumeratorTest, YieldsTreesWithEachInputAndPredicateExactlyOnce) {
  settings.max_workers = 4;
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    const FlatJoin join = random_join(*this, seed, {.inputs = 2 + static_cast<int>(seed % 9)});
    const Contents written(unflatten(build, as_multi_join(build, join)));
    const JoinGraph graph(build, join);
    JoinTable joins = table_for(graph);
    const Vec<Rel> trees = GetParam().trees(joins);
    ASSERT_FALSE(trees.empty());
    for (const Rel tree : trees) {
      const Contents found(tree);
      EXPECT_EQ(found.inputs, written.inputs);
      EXPECT_EQ(found.predicates, written.predicates);
      EXPECT_TRUE(tree->outer.empty()) << "a predicate is tested before its columns are there";
    }
  }
}

INSTANTIATE_TEST_SUITE_P(RandomJoins, EveryEnumeratorTest, testing::ValuesIn(enumerators),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace optimizer
