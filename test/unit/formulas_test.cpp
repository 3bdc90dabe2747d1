// The cost formulas' qualitative behaviour, and the parameters' names.
#include "cost/formulas.h"

#include "fixture.h"

namespace optimizer {
namespace {

struct FormulasTest : Fixture {
  double probing(double build_rows) const {
    const Cost cost = formulas.hash_join({.probe = {1e6, 8}, .build = {build_rows, 8}, .matches = 1e6});
    return cost.total - cost.startup;
  }

  CostParameters& costs = settings.costs;
  Formulas formulas{costs};
};

TEST_F(FormulasTest, AProbeCostsMoreOnceTheTableOutgrowsTheProcessorsCache) {
  EXPECT_DOUBLE_EQ(probing(100), probing(1000));
  EXPECT_GT(probing(100000), probing(1000));
}

TEST_F(FormulasTest, AHashJoinPaysForSpilling) {
  const double spilling = probing(1e6);
  costs.hash_mem_bytes = 1e9;
  EXPECT_LT(probing(1e6), spilling);
}

TEST_F(FormulasTest, ASortThatKeepsFewRowsIsCheaper) {
  const Size rows{1e6, 50};
  EXPECT_LT(formulas.sort(rows, 10, {}).total, formulas.sort(rows).total / 2);
}

TEST_F(FormulasTest, MemoizeMissesOnlyNewKeysUntilItsCacheIsFull) {
  EXPECT_DOUBLE_EQ(formulas.memoize(1e6, 100, {1, 8}).misses, 100);
  EXPECT_GT(formulas.memoize(1e6, 1e5, {100, 100}).misses, 9e5);
}

TEST_F(FormulasTest, AParameterIsFoundByItsGroupAndName) {
  EXPECT_EQ(costs.find("risk.overflow_factor"), &costs.risk.overflow_factor);
  for (const char* name : {"overflow_factor", "scans.overflow_factor", "risk", "risk.", ""})
    EXPECT_EQ(costs.find(name), nullptr) << name;
}

}  // namespace
}  // namespace optimizer
