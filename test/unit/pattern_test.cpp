// Patterns over a tree, and the Binder that matches them in the memo.
#include "cascades/binder.h"
#include "toy.h"

namespace optimizer::cascades {
namespace {

struct PatternTest : ToyFixture {
  Rel union_of(Span<Rel> arms) {
    return build.node(SetOp{SetKind::union_all, {}, Vec<Vec<ColumnId>>(arms.size())}, arms);
  }
};

TEST_F(PatternTest, ALeafMatchesAnyOneInput) {
  const Pattern pattern = match<Filter, Join>(any_input());
  EXPECT_TRUE(pattern.matches(tree("f(x)")));
  EXPECT_TRUE(pattern.matches(tree("f(j(x, y))")));
  EXPECT_FALSE(pattern.matches(tree("j(x, y)")));
  EXPECT_FALSE(pattern.matches(tree("x")));
}

TEST_F(PatternTest, ANestedPatternLooksAtItsOwnInput) {
  const Pattern pattern = match<Join>(any_input(), match<Filter>(any_input()));
  EXPECT_TRUE(pattern.matches(tree("j(x, f(y))")));
  EXPECT_FALSE(pattern.matches(tree("j(f(x), y)")));
  EXPECT_EQ(pattern.form_for(tree("j(f(x), y)")), &pattern);
}

TEST_F(PatternTest, MaybeMatchesWithAndWithoutItsOperator) {
  const Pattern pattern = maybe<Filter>(match<Join>());
  EXPECT_TRUE(pattern.matches(tree("j(x, y)")));
  EXPECT_TRUE(pattern.matches(tree("f(j(x, y))")));
  EXPECT_FALSE(pattern.matches(tree("f(x)")));
  EXPECT_FALSE(pattern.matches(tree("f(g(j(x, y)))")));
}

TEST_F(PatternTest, ABindingListsTheNamedOperatorsAndTheInputsBelowThem) {
  const Binding binding(match<Join>(match<Filter>(any_input()), any_input()), tree("j(f(g(x)), y)"));
  EXPECT_EQ(binding.operators, (Vec<Rel>{tree("j(f(g(x)), y)"), tree("f(g(x))")}));
  EXPECT_EQ(binding.leaves, (Vec<Rel>{tree("g(x)"), tree("y")}));
}

TEST_F(PatternTest, AMultiLeafMatchesAnyNumberOfInputs) {
  const Pattern pattern = match<SetOp>(any_inputs());
  EXPECT_TRUE(pattern.matches(union_of({tree("x"), tree("y")})));
  EXPECT_TRUE(pattern.matches(union_of({tree("x"), tree("f(y)"), tree("z")})));
  EXPECT_FALSE(pattern.matches(tree("j(x, y)")));
}

TEST_F(PatternTest, AnyScanMatchesEverySourceOfRows) {
  const Cte cte;
  EXPECT_TRUE(any_scan().matches(scan(table("ship"))));
  EXPECT_TRUE(any_scan().matches(tree("x")));
  EXPECT_TRUE(any_scan().matches(build.one_row()));
  EXPECT_TRUE(any_scan().matches(build.node(CteScan{&cte})));
  EXPECT_FALSE(any_scan().matches(tree("f(x)")));
}

TEST_F(PatternTest, AMultiJoinPatternMatchesAnyWidthButNoBinaryJoin) {
  EXPECT_TRUE(multi_join().matches(tree("m(x, y, z)")));
  EXPECT_TRUE(multi_join().matches(tree("m(w, x, y, z)")));
  EXPECT_FALSE(multi_join().matches(tree("j(x, y)")));
}

struct BinderTest : ToyFixture {
  using Terms = std::vector<std::string>;

  void add_group(std::initializer_list<const char*> terms) {
    Group* group = nullptr;
    for (const char* term : terms) group = memo.copy_in(tree(term), group);
  }
  Expression* expression(const char* term) { return memo.copy_in(tree(term))->logical[0]; }

  Terms drain(Binder binder) {
    Terms terms;
    while (const Rel binding = binder.next()) terms.push_back(text(binding));
    EXPECT_EQ(binder.next(), nullptr);
    return terms;
  }
  Terms bindings(const Pattern& pattern, const char* term) { return drain(Binder(build, pattern, expression(term))); }

  Memo memo{build};
  const Pattern filter = match<Filter>(any_input());
};

TEST_F(BinderTest, TheLastInputVariesFastest) {
  add_group({"a(x)", "b(x)"});
  add_group({"c(y)", "d(y)", "e(y)"});
  EXPECT_EQ(
      bindings(match<Join>(filter, filter), "j(a(x), c(y))"),
      (Terms{"j(a(x), c(y))", "j(a(x), d(y))", "j(a(x), e(y))", "j(b(x), c(y))", "j(b(x), d(y))", "j(b(x), e(y))"}));
}

TEST_F(BinderTest, ADeeperInputVariesFasterThanItsParent) {
  add_group({"c(x)", "d(x)"});
  add_group({"a(c(x))", "b(c(x))"});
  EXPECT_EQ(bindings(match<Filter>(match<Filter>(filter)), "f(a(c(x)))"),
            (Terms{"f(a(c(x)))", "f(a(d(x)))", "f(b(c(x)))", "f(b(d(x)))"}));
}

TEST_F(BinderTest, ALeafBindsOnceForItsWholeGroup) {
  add_group({"a(x)", "b(x)"});
  add_group({"c(y)", "d(y)"});
  EXPECT_EQ(bindings(match<Join>(any_input(), any_input()), "j(b(x), d(y))"), Terms{"j(a(x), c(y))"});
  EXPECT_EQ(bindings(match<Join>(filter, any_input()), "j(a(x), c(y))"), (Terms{"j(a(x), c(y))", "j(b(x), c(y))"}));
}

TEST_F(BinderTest, AMultiJoinBindsOnceWithAllItsInputs) {
  add_group({"x", "a(w)"});
  add_group({"j(x, y)", "m(x, y, z)"});
  EXPECT_EQ(bindings(match<Filter>(multi_join()), "f(j(x, y))"), Terms{"f(m(x, y, z))"});
}

TEST_F(BinderTest, AnyScanPicksTheScansOutOfAGroup) {
  add_group({"a(x)", "y", "j(x, x)", "z"});
  EXPECT_EQ(bindings(match<Filter>(any_scan()), "f(a(x))"), (Terms{"f(y)", "f(z)"}));
}

TEST_F(BinderTest, ThereIsNoBindingUnlessEveryInputHasOne) {
  EXPECT_EQ(bindings(match<Join>(filter, filter), "j(a(x), y)"), Terms{});
  EXPECT_EQ(bindings(filter, "j(a(x), y)"), Terms{});
}

TEST_F(BinderTest, ARetiredExpressionIsNotBound) {
  add_group({"a(x)", "a(y)"});
  add_group({"x", "y"});
  EXPECT_EQ(bindings(match<Filter>(filter), "f(a(x))"), Terms{"f(a(x))"});
}

TEST_F(BinderTest, ExpressionsAddedWhileBindingAreNotVisited) {
  add_group({"a(x)", "b(x)"});
  const Pattern pattern = match<Filter>(filter);
  Binder binder(build, pattern, expression("f(a(x))"));
  EXPECT_EQ(binder.next(), tree("f(a(x))"));
  add_group({"a(x)", "c(x)"});
  EXPECT_EQ(drain(binder), Terms{"f(b(x))"});
}

}  // namespace
}  // namespace optimizer::cascades
