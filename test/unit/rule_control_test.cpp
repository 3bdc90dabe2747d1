// What decides whether a rule fires in the search, and whether its result is used: suppression, promise, forcing and
// phases. Also implementation rules that fuse several logical operators.
#include "toy.h"

namespace optimizer::cascades {
namespace {

struct RuleControlTest : ToySearchFixture {
  RuleMask mask(const char* name) const { return RuleMask().set(registry.find(name)->index); }

  ToyRule& add_in_phase(Phase phase, const char* name, const char* from, const char* to) {
    RuleInfo rule = info(name, RuleKind::exploration);
    rule.phase = phase;
    return add_rule(rule, from, to);
  }
};

using SuppressionTest = RuleControlTest;

TEST_F(SuppressionTest, KeepsARuleFromTheRootOfItsOwnResult) {
  ToyRule& grow = add_exploration("Grow", "f(X)", "f(g(X))");
  grow.suppression.at_root = mask("Grow");
  EXPECT_EQ(best("f(x)"), "f(x)");
  EXPECT_EQ(group("f(x)")->logical.size(), 2);
}

TEST_F(SuppressionTest, AtTheRootLeavesTheOperatorsBelowAlone) {
  ToyRule& wrap = add_exploration("Wrap", "f(X)", "j(slow(X), y)");
  add_exploration("Hasten", "slow(X)", "fast(X)");
  wrap.suppression.at_root = mask("Hasten");
  costs = {{"f", 10}, {"slow", 5}};
  EXPECT_EQ(best("f(x)"), "j(fast(x), y)");
}

TEST_F(SuppressionTest, EverywhereCoversTheNewOperatorsOnly) {
  ToyRule& wrap = add_exploration("Wrap", "f(X)", "g(slow(X))");
  add_exploration("Hasten", "slow(X)", "fast(X)");
  wrap.suppression.everywhere = mask("Hasten");
  costs = {{"f", 10}, {"slow", 5}};
  EXPECT_EQ(best("f(slow(x))"), "g(slow(fast(x)))");
}

TEST_F(SuppressionTest, IsHandedOnThroughAnotherRule) {
  ToyRule& grow = add_exploration("Grow", "j(X, y)", "j(y, g(X))");
  add_exploration("Commute", "j(X, Y)", "j(Y, X)");
  grow.suppression.at_root = mask("Grow");
  best("j(x, y)");
  EXPECT_EQ(group("j(x, y)")->logical.size(), 4);
}

struct PromiseTest : RuleControlTest {
  PromiseTest() { costs = {{"costly", 100}}; }
  ToyRule& improve = add_exploration("Improve", "costly(X)", "cheap(X)");
};

TEST_F(PromiseTest, AnUnpromisingRuleDoesNotFire) {
  improve.promises = false;
  EXPECT_EQ(best("costly(x)"), "costly(x)");
}

TEST_F(PromiseTest, CanBeSkipped) {
  improve.promises = false;
  options.tries_unpromising = mask("Improve");
  EXPECT_EQ(best("costly(x)"), "cheap(x)");
}

TEST_F(PromiseTest, SoundnessCannot) {
  improve.accepts = [](Rel) { return false; };
  options.tries_unpromising = options.forced = mask("Improve");
  EXPECT_EQ(best("costly(x)"), "costly(x)");
}

TEST_F(PromiseTest, AForcedRuleWinsWhateverItsResultCosts) {
  add_exploration("Worsen", "f(X)", "dreadful(X)");
  costs["dreadful"] = 1e6;
  options.forced = mask("Worsen");
  EXPECT_EQ(best("g(f(x))"), "g(dreadful(x))");
}

using PhaseTest = RuleControlTest;

TEST_F(PhaseTest, ALocalRuleFiresOnceForAllRequirements) {
  int firings = 0;
  add_exploration("Local", "f(X)", "g(X)").accepts = [&](Rel rel) { return label(rel) == "f" && ++firings > 0; };
  best("f(x)");
  best("f(x)", in_order());
  EXPECT_EQ(firings, 1);
}

TEST_F(PhaseTest, APerRequirementRuleSeesEachRequirement) {
  std::vector<std::size_t> sort_keys;
  ToyRule& rule = add_in_phase(Phase::per_requirement, "Each", "f(X)", "f(X)");
  rule.action = [&](Rel, Results&) { sort_keys.push_back(rule.last_context->required->order.size()); };
  best("f(x)");
  best("f(x)", in_order());
  EXPECT_EQ(sort_keys, (std::vector<std::size_t>{0, 1}));
}

TEST_F(PhaseTest, AStatementsRulesFollowItsFirstPlanAndThePostPassSeesTheBest) {
  const auto statement = [&](const char* term) { return build.node(Output{}, {tree(term)}); };
  const auto add_on_output = [&](Phase phase, const char* name, std::function<void(Rel, Results&)> action) {
    RuleInfo rule = info(name, RuleKind::exploration);
    rule.phase = phase;
    return &add_rule(rule, match<Output>(), std::move(action));
  };
  std::string seen;
  const ToyRule* post_pass =
      add_on_output(Phase::post_pass, "After", [&](Rel, Results&) { seen = text(post_pass->last_context->best_plan); });
  add_on_output(Phase::whole_statement, "Whole", [&](Rel, Results& out) {
    EXPECT_TRUE(contains(costed, "costly"));
    out.add(statement("cheap(x)"));
  });
  costs = {{"costly", 1e6}};
  search().best_plan(statement("costly(x)"), {});
  EXPECT_EQ(seen, "output(cheap(x))");
}

struct FusionTest : RuleControlTest {
  FusionTest() { add_fusion("fused", "j(f(X), Y)"); }
};

TEST_F(FusionTest, ReplacesAllTheOperatorsOfItsPattern) { EXPECT_EQ(best("j(f(x), y)"), "fused(x, y)"); }

TEST_F(FusionTest, CompetesByCost) {
  costs = {{"fused", 3}};
  EXPECT_EQ(best("j(f(x), y)"), "j(f(x), y)");
}

TEST_F(FusionTest, BindsToAnAlternativeOfItsInput) {
  add_exploration("Other", "g(X)", "f(X)");
  EXPECT_EQ(best("j(g(x), y)"), "fused(x, y)");
}

}  // namespace
}  // namespace optimizer::cascades
