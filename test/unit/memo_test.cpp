#include "cascades/memo.h"

#include "toy.h"

namespace optimizer::cascades {
namespace {

struct MemoTest : ToyFixture {
  Group* add(const char* term, Group* target = nullptr) { return memo.copy_in(tree(term), target); }
  Group* group_of(const char* term) { return memo.group_of(tree(term)); }

  // The expressions that no merge has made duplicates.
  using Terms = std::multiset<std::string>;
  Terms members(Group* group) {
    Terms terms;
    for (const Expression* expression : group->live()->logical) {
      if (!expression->is_duplicate) terms.insert(text(expression->rel));
    }
    return terms;
  }

  Memo memo{build};
};

TEST_F(MemoTest, CopyInMakesAGroupForEachDistinctSubtree) {
  Group* root = add("j(f(x), g(x))");
  EXPECT_EQ(memo.groups().size(), 4U);
  ASSERT_EQ(members(root), Terms{"j(f(x), g(x))"});
  EXPECT_EQ(root->logical[0]->input(0), group_of("f(x)"));
  EXPECT_EQ(root->logical[0]->input(1), group_of("g(x)"));
  EXPECT_EQ(group_of("x")->parents.size(), 2U);
  EXPECT_EQ(group_of("y"), nullptr);
}

TEST_F(MemoTest, ATargetGainsTheRootAndTheRestGetsGroupsOfItsOwn) {
  Group* root = add("f(x)");
  EXPECT_EQ(add("g(h(x))", root), root);
  EXPECT_EQ(members(root), (Terms{"f(x)", "g(h(x))"}));
  EXPECT_EQ(memo.groups().size(), 3U);
}

TEST_F(MemoTest, ADuplicateAddsNothing) {
  Group* root = add("f(x)");
  EXPECT_EQ(add("f(x)"), root);
  EXPECT_EQ(add("f(x)", root), root);
  EXPECT_EQ(root->logical.size(), 1U);
  EXPECT_EQ(memo.groups().size(), 2U);
}

TEST_F(MemoTest, TheSameOperatorOverTheSameGroupsIsADuplicate) {
  Group* root = add("f(x)");
  add("y", group_of("x"));
  EXPECT_EQ(add("f(y)"), root);
  EXPECT_EQ(root->logical.size(), 1U);
}

TEST_F(MemoTest, AnExpressionFoundInAnotherGroupMergesTheTwo) {
  Group* first = add("f(x)");
  Group* second = add("g(x)");
  add("h(x)", second);
  Group* merged = add("h(x)", first);
  EXPECT_EQ(first->live(), merged);
  EXPECT_EQ(second->live(), merged);
  EXPECT_EQ(members(merged), (Terms{"f(x)", "g(x)", "h(x)"}));
}

TEST_F(MemoTest, AMergeCascadesToParentsThatBecomeDuplicates) {
  Group* over_x = add("top(f(x))");
  Group* over_y = add("top(f(y))");
  Group* unlike = add("top(g(y))");
  add("y", group_of("x"));
  EXPECT_EQ(group_of("f(x)"), group_of("f(y)"));
  EXPECT_EQ(over_x->live(), over_y->live());
  EXPECT_NE(over_x->live(), unlike->live());
  EXPECT_EQ(members(group_of("f(y)")), Terms{"f(x)"});
  EXPECT_EQ(members(over_y), Terms{"top(f(x))"});
}

TEST_F(MemoTest, AParentIsFoundOverItsMergedInput) {
  add("x");
  Group* parent = add("g(y)");
  add("y", group_of("x"));
  EXPECT_EQ(add("g(x)"), parent);
  EXPECT_EQ(members(parent), Terms{"g(x)"});
}

TEST_F(MemoTest, AGroupMayMergeWithItsOwnInput) {
  Group* top = add("f(f(x))");
  add("x", group_of("f(x)"));
  EXPECT_EQ(top->live(), group_of("x"));
  EXPECT_EQ(members(top), (Terms{"x", "f(x)"}));
}

struct MemoEstimateTest : MemoTest {
  Group* estimated(const char* leaf, double rows) {
    set_rows(leaf, rows);
    Group* group = add(leaf);
    group->derived = make<Derived>(group->representative, estimator.stats(group->representative));
    return group;
  }

  Group* large = estimated("large", 1000);
  Group* small = estimated("small", 10);
};

TEST_F(MemoEstimateTest, AMergeKeepsTheSmallerEstimate) { EXPECT_EQ(add("small", large)->derived->stats.rows, 10); }

TEST_F(MemoEstimateTest, AMergeKeepsAnEstimateThatCostsRestOn) {
  large->winner({});
  EXPECT_EQ(add("small", large)->derived->stats.rows, 1000);
}

TEST_F(MemoEstimateTest, AMergeKeepsTheWinnersOfBothGroups) {
  const Winner* whole = &large->winner({});
  const Winner* first_rows = &small->winner({.fraction = 0.25});
  const Group* merged = add("small", large);
  EXPECT_EQ(merged->find_winner({}), whole);
  EXPECT_EQ(merged->find_winner({.fraction = 0.25}), first_rows);
}

}  // namespace
}  // namespace optimizer::cascades
