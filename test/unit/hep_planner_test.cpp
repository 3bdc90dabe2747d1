#include "hep/planner.h"

#include <stdexcept>

#include "toy.h"

namespace optimizer::hep {
namespace {

struct HepTest : ToyFixture {
  HepTest() {
    add_rewrite("AToB", "a(X)", "b(X)");
    add_rewrite("BToC", "b(X)", "c(X)");
  }

  ToyRule& add_rewrite(const char* name, const char* from, const char* to) {
    return add_rule(info(name, RuleKind::rewrite), from, to);
  }
  ProgramBuilder program() const { return ProgramBuilder(registry); }
  Outcome outcome(ProgramBuilder builder, Rel rel) { return run(builder.build(), rel, context, options); }
  std::string rewrite(ProgramBuilder builder, const char* term) {
    return text(outcome(std::move(builder), tree(term)).tree);
  }

  Options options{.tracer = &trace};
};

using HepInstructionTest = HepTest;

TEST_F(HepInstructionTest, ARuleFiresWhereverItMatches) {
  EXPECT_EQ(rewrite(program().rule("AToB"), "j(a(a(x)), a(y))"), "j(b(b(x)), b(y))");
}

TEST_F(HepInstructionTest, EachInstructionRunsOnceAndInOrder) {
  EXPECT_EQ(rewrite(program().rule("AToB").rule("BToC"), "a(x)"), "c(x)");
  EXPECT_EQ(rewrite(program().rule("BToC").rule("AToB"), "a(x)"), "b(x)");
}

TEST_F(HepInstructionTest, TheRulesOfACollectionFeedEachOther) {
  EXPECT_EQ(rewrite(program().collection({"BToC", "AToB"}), "a(x)"), "c(x)");
}

TEST_F(HepInstructionTest, ACollectionTriesItsRulesAsListed) {
  add_rewrite("AToD", "a(X)", "d(X)");
  EXPECT_EQ(rewrite(program().collection({"AToB", "AToD"}), "a(x)"), "b(x)");
  EXPECT_EQ(rewrite(program().collection({"AToD", "AToB"}), "a(x)"), "d(x)");
}

TEST_F(HepInstructionTest, AClassFiresItsOwnRewritesAndNoOtherRule) {
  RuleInfo other_class = info("CToD", RuleKind::rewrite);
  other_class.rule_class = "other";
  add_rule(other_class, "c(X)", "d(X)");
  add_rule(info("CToE", RuleKind::exploration), "c(X)", "e(X)");
  EXPECT_EQ(rewrite(program().rule_class("toy"), "a(x)"), "c(x)");
  EXPECT_EQ(rewrite(program().rule_class("OTHER"), "a(c(x))"), "a(d(x))");
}

TEST_F(HepInstructionTest, AGroupFiresAsOneCollection) {
  add_rewrite("DToA", "d(X)", "a(X)");
  EXPECT_EQ(rewrite(program().begin_group().rule("BToC").rule("AToB").end_group().rule("DToA"), "a(d(x))"), "c(a(x))");
}

TEST_F(HepInstructionTest, ASubprogramRepeatsUntilNothingChanges) {
  add_rewrite("DToA", "d(X)", "a(X)");
  EXPECT_EQ(rewrite(program().subprogram(program().rule("BToC").rule("AToB").rule("DToA").build()), "d(x)"), "c(x)");
}

TEST_F(HepInstructionTest, ASubprogramNeitherInheritsNorLeaksItsOrderAndLimit) {
  EXPECT_EQ(rewrite(program().match_limit(0).subprogram(program().rule("AToB").build()).rule("BToC"), "a(x)"), "b(x)");
  const Program bottom_up = program().match_order(MatchOrder::bottom_up).build();
  EXPECT_EQ(rewrite(program().match_limit(1).subprogram(bottom_up).rule("AToB"), "a(a(x))"), "b(a(x))");
}

TEST_F(HepInstructionTest, AMatchLimitHoldsForEachLaterInstructionInEveryOrder) {
  for (const MatchOrder order : {MatchOrder::depth_first, MatchOrder::arbitrary, MatchOrder::top_down}) {
    EXPECT_EQ(rewrite(program().match_order(order).match_limit(2).rule("AToB"), "a(a(a(x)))"), "b(b(a(x)))");
  }
  EXPECT_EQ(rewrite(program().match_order(MatchOrder::bottom_up).match_limit(2).rule("AToB"), "a(a(a(x)))"),
            "a(b(b(x)))");
  EXPECT_EQ(rewrite(program().match_limit(1).rule("AToB").rule("BToC"), "a(a(b(x)))"), "c(a(b(x)))");
}

TEST_F(HepInstructionTest, AMatchLimitCanBeLifted) {
  EXPECT_EQ(rewrite(program().match_limit(1).rule("AToB").match_limit(no_match_limit).rule("BToC"), "a(a(b(x)))"),
            "c(a(c(x)))");
}

struct HepConverterTest : HepTest {
  HepConverterTest() {
    add_rule(info("Convert", RuleKind::converter), "raw(X)", "converted(X)").needed_by =
        [this](Rel parent, std::size_t input) { return label(parent) == "picky" && input == 1; };
  }
};

TEST_F(HepConverterTest, FiresOnlyWhereAParentNeedsIt) {
  EXPECT_EQ(rewrite(program().converters(), "picky(raw(x), raw(y))"), "picky(raw(x), converted(y))");
  EXPECT_EQ(rewrite(program().converters(), "easy(raw(x), a(y))"), "easy(raw(x), a(y))");
}

TEST_F(HepConverterTest, FiresAtTheRoot) {
  EXPECT_EQ(rewrite(program().converters(), "raw(raw(x))"), "converted(raw(x))");
}

TEST_F(HepConverterTest, AsksAboutEachEdgeFromOneParent) {
  EXPECT_EQ(rewrite(program().converters(), "picky(raw(x), raw(x))"), "picky(converted(x), converted(x))");
}

TEST_F(HepConverterTest, IgnoresAParentThatHasBeenReplaced) {
  add_rewrite("Relax", "picky(X, Y)", "easy(X, Y)");
  EXPECT_EQ(rewrite(program().collection({"Relax", "Convert"}), "picky(x, raw(y))"), "easy(x, raw(y))");
}

using HepCommonSubexpressionTest = HepTest;

TEST_F(HepCommonSubexpressionTest, FiresOnlyOnAVertexWithSeveralParents) {
  add_rule(info("Share", RuleKind::common_subexpression), "a(X)", "shared(X)");
  EXPECT_EQ(rewrite(program().common_subexpressions(), "j(a(x), k(a(x), a(y)))"), "j(shared(x), k(shared(x), a(y)))");
  EXPECT_EQ(fired(), "Share");
}

TEST_F(HepCommonSubexpressionTest, SeesSubplansThatARewriteHasMadeEqual) {
  add_rule(info("Share", RuleKind::common_subexpression), "f(X)", "shared(X)");
  EXPECT_EQ(rewrite(program().rule("AToB").common_subexpressions(), "j(f(a(x)), f(b(x)))"),
            "j(shared(b(x)), shared(b(x)))");
}

TEST_F(HepCommonSubexpressionTest, DoesNotCountAParentThatHasBeenReplaced) {
  add_rule(info("Share", RuleKind::common_subexpression), "f(X)", "shared(X)");
  EXPECT_EQ(rewrite(program().collection({"AToB", "Share"}), "a(f(x))"), "b(f(x))");
}

TEST_F(HepCommonSubexpressionTest, IsOfferedCopiesWithRenamedColumns) {
  std::set<Rel> offered;
  add_rule(info("Watch", RuleKind::common_subexpression), match<Filter>(),
           [&](Rel rel, Results&) { offered.insert(rel); });
  const FakeTable& ships = table("ship");
  const auto ships_with = [&](int value) {
    const Rel ship = scan(ships);
    return build.filter(equals(column(ship, 0), value), ship);
  };
  const auto cross = [&](Rel left, Rel right) { return build.join(JoinKind::inner, build.boolean(true), left, right); };
  const Rel first = ships_with(1);
  const Rel second = ships_with(1);
  ASSERT_NE(first, second);

  outcome(program().common_subexpressions(), cross(first, cross(ships_with(2), second)));
  EXPECT_EQ(offered, (std::set<Rel>{first, second}));
}

// P lies above Q, and R beside them. Top can fire only once P has.
struct HepMatchOrderTest : HepTest {
  HepMatchOrderTest() {
    add_rewrite("P", "p(X)", "done(X)");
    add_rewrite("Q", "q(X)", "done(X)");
    add_rewrite("R", "r(X)", "done(X)");
    add_rewrite("Top", "top(done(X), Y)", "end(done(X), Y)");
  }

  std::string sequence(ProgramBuilder builder) {
    EXPECT_EQ(rewrite(builder.collection({"P", "Q", "R", "Top"}), "top(p(q(x)), r(y))"), "end(done(done(x)), done(y))");
    return fired();
  }
};

TEST_F(HepMatchOrderTest, TopDownStartsAgainFromTheRoot) {
  EXPECT_EQ(sequence(program().match_order(MatchOrder::top_down)), "P Top Q R");
}

TEST_F(HepMatchOrderTest, BottomUpTakesChildrenFirst) {
  EXPECT_EQ(sequence(program().match_order(MatchOrder::bottom_up)), "Q P R Top");
}

TEST_F(HepMatchOrderTest, ArbitraryGoesOnFromTheNewVertex) {
  EXPECT_EQ(sequence(program().match_order(MatchOrder::arbitrary)), "P Q Top R");
}

TEST_F(HepMatchOrderTest, DepthFirstFinishesBelowAVertexBeforeItReturnsThere) {
  EXPECT_EQ(sequence(program().match_order(MatchOrder::depth_first)), "P Q R Top");
}

TEST_F(HepMatchOrderTest, DepthFirstIsTheDefault) { EXPECT_EQ(sequence(program()), "P Q R Top"); }

using HepFiringTest = HepTest;

TEST_F(HepFiringTest, InADagOneFiringServesAllParents) {
  EXPECT_EQ(rewrite(program().rule("AToB"), "j(a(x), a(x))"), "j(b(x), b(x))");
  EXPECT_EQ(fired(), "AToB");
}

TEST_F(HepFiringTest, InATreeEachCopyFiresByItself) {
  options.shape = Shape::tree;
  EXPECT_EQ(rewrite(program().rule("AToB"), "j(a(x), a(x))"), "j(b(x), b(x))");
  EXPECT_EQ(fired(), "AToB AToB");
  EXPECT_EQ(rewrite(program().match_limit(1).rule("AToB"), "j(a(x), a(x))"), "j(b(x), a(x))");
}

TEST_F(HepFiringTest, AResultMayContainItsMatch) {
  add_rewrite("Wrap", "a(X)", "wrapped(a(X))");
  EXPECT_EQ(rewrite(program().match_limit(1).rule("Wrap"), "f(a(x))"), "f(wrapped(a(x)))");
}

TEST_F(HepFiringTest, AResultThatEqualsItsMatchIsNoFiring) {
  add_rewrite("Same", "a(X)", "a(X)");
  EXPECT_EQ(rewrite(program().collection({"Same", "AToB"}), "a(x)"), "b(x)");
  EXPECT_EQ(fired(), "AToB");
}

TEST_F(HepFiringTest, ARuleFiresOnlyWhereItsCheckPasses) {
  add_rewrite("AToD", "a(X)", "d(X)").accepts = [&](Rel rel) { return label(rel->input()) == "y"; };
  EXPECT_EQ(rewrite(program().rule("AToD"), "j(a(x), a(y))"), "j(a(x), d(y))");
}

TEST_F(HepFiringTest, ADisabledRuleIsSkipped) {
  options.disabled.set(registry.find("BToC")->index);
  EXPECT_EQ(rewrite(program().rule_class("toy"), "a(x)"), "b(x)");
}

TEST_F(HepFiringTest, TheResultWithTheFewestCumulativeRowsWins) {
  set_rows("small", 10);
  set_rows("large", 1000);
  add_rule(info("Offer", RuleKind::rewrite), match<Join>(), [&](Rel, Results& out) {
    for (const char* term : {"large", "f(g(small))", "f(small)", "f(large)"}) out.add(tree(term));
  });
  EXPECT_EQ(rewrite(program().rule("Offer"), "j(x, y)"), "f(small)");
}

TEST_F(HepFiringTest, TheTraceHasTheWholeTreeBeforeAndAfter) {
  set_rows("x", 10);
  rewrite(program().rule_class("toy"), "f(a(x))");
  ASSERT_EQ(fired(), "AToB BToC");
  const Span<Trace::Firing> firings = trace.firings();
  EXPECT_EQ(text(firings[0].before), "f(a(x))");
  EXPECT_EQ(text(firings[0].after), "f(b(x))");
  EXPECT_EQ(firings[1].before, firings[0].after);
  EXPECT_EQ(FiringPrinter(estimator).after(firings[1]),
            "filter f  (rows=10 cost=30)\n"
            "  filter c  (rows=10 cost=20)\n"
            "    generate x  (rows=10 cost=10)");
}

struct HepBudgetTest : HepTest {
  HepBudgetTest() {
    add_rewrite("CToB", "c(X)", "b(X)");
    options.budget = 101;
  }

  static std::set<std::string> cycling(const Outcome& outcome) {
    std::set<std::string> names;
    for (const RuleEntry* entry : outcome.cycling) names.insert(entry->name);
    return names;
  }

  const std::set<std::string> cycle{"BToC", "CToB"};
};

TEST_F(HepBudgetTest, NamesTheRulesThatCycleAndNotThoseThatLedThere) {
  const Outcome result = outcome(program().rule_class("toy"), tree("a(x)"));
  EXPECT_EQ(cycling(result), cycle);
  EXPECT_EQ(trace.firings().size(), options.budget);
  EXPECT_EQ(text(result.tree), "b(x)");
}

TEST_F(HepBudgetTest, StopsACycleBetweenTheInstructionsOfASubprogram) {
  EXPECT_EQ(cycling(outcome(program().subprogram(program().rule("BToC").rule("CToB").build()), tree("b(x)"))), cycle);
}

TEST_F(HepBudgetTest, TheDefaultStopsACycleInEveryOrder) {
  options.budget = 0;
  for (const MatchOrder order :
       {MatchOrder::depth_first, MatchOrder::arbitrary, MatchOrder::top_down, MatchOrder::bottom_up}) {
    EXPECT_EQ(cycling(outcome(program().match_order(order).rule_class("toy"), tree("f(a(x))"))), cycle);
  }
}

TEST_F(HepBudgetTest, AProgramThatSettlesNamesNoRule) {
  options.budget = 3;
  EXPECT_TRUE(outcome(program().rule("AToB"), tree("a(a(x))")).cycling.empty());
}

using HepBuilderTest = HepTest;

TEST_F(HepBuilderTest, RefusesUnknownNames) {
  EXPECT_THROW(program().rule("Missing"), std::invalid_argument);
  EXPECT_THROW(program().collection({"AToB", "Missing"}), std::invalid_argument);
  EXPECT_THROW(program().rule_class("missing"), std::invalid_argument);
  EXPECT_NO_THROW(program().rule("atob"));
}

TEST_F(HepBuilderTest, RefusesAnImplementationRule) {
  add_rule(info("Implement", RuleKind::implementation), "a(X)", "a(X)");
  EXPECT_THROW(program().rule("Implement"), std::invalid_argument);
}

TEST_F(HepBuilderTest, RefusesUnbalancedGroups) {
  EXPECT_THROW(program().end_group(), std::invalid_argument);
  EXPECT_THROW(program().begin_group().rule("AToB").build(), std::invalid_argument);
}

TEST_F(HepBuilderTest, RefusesAnythingButRulesInAGroup) {
  EXPECT_THROW(program().begin_group().begin_group(), std::invalid_argument);
  EXPECT_THROW(program().begin_group().match_limit(1), std::invalid_argument);
  EXPECT_THROW(program().begin_group().match_order(MatchOrder::top_down), std::invalid_argument);
  EXPECT_THROW(program().begin_group().subprogram({}), std::invalid_argument);
}

}  // namespace
}  // namespace optimizer::hep
