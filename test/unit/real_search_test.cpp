// What must hold of the search whatever the real rules and costs are.
#include "random_joins.h"

#include "physical/operator.h"

namespace optimizer {
namespace {

struct QueryShape {
  const char* name;
  bool ordered = false;
  bool limited = false;
  bool grouped = false;
  float fraction = 1;
  int workers = 0;
};

void PrintTo(const QueryShape& shape, std::ostream* out) { *out << shape.name; }

int count_steps(const PhysicalPlan& plan, bool (*wanted)(const PhysicalPlan&)) {
  int count = wanted(plan) ? 1 : 0;
  for (const PhysicalPlan* input : plan.inputs) count += count_steps(*input, wanted);
  return count;
}

bool is_gather(const PhysicalPlan& plan) { return std::string_view(plan.op().name()).starts_with("gather"); }

std::string text(const Builder& build, const PhysicalPlan& plan) { return to_text(build, plan).c_str(); }

struct PruningTest : Fixture, testing::WithParamInterface<QueryShape> {
  Rel random_query(unsigned seed) {
    const QueryShape& shape = GetParam();
    const FlatJoin join = random_join(*this, seed, {.inputs = 2 + static_cast<int>(seed % 5), .shares_keys = true});
    Rel rel = as_multi_join(build, join);
    Vec<ColumnId> columns = rel->columns.list();
    // The first input's key, or a column of it that may be joined on.
    const ColumnId leading = column(join.inputs[0], seed % 2 == 0 ? 0 : 2);
    if (shape.grouped) {
      columns = {leading};
      rel = build.distinct(columns, rel);
    }
    Vec<SortKey> order;
    if (shape.ordered) order.push_back({leading});
    if (shape.limited) rel = build.node(Limit{order, build.bigint(10), nullptr}, {rel});
    return build.node(Output{columns, order}, {rel});
  }
};

TEST_P(PruningTest, SavesWorkAndNeverChangesTheWinnersCost) {
  settings.max_workers = GetParam().workers;
  std::size_t pruned_goals = 0;
  std::size_t all_goals = 0;
  int gathers = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    const Rel query = random_query(seed);
    const Required required{.fraction = GetParam().fraction};
    RealSearch pruned(*this, {.prune = true});
    RealSearch exhaustive(*this, {.prune = false});
    const PhysicalPlan* found = pruned.best_plan(pruned.normalize(query), required);
    const PhysicalPlan* best = exhaustive.best_plan(exhaustive.normalize(query), required);
    ASSERT_NE(found, nullptr);
    ASSERT_NE(best, nullptr);
    EXPECT_NEAR(found->goal, best->goal, 1e-9 * best->goal) << text(build, *found) << "\nagainst\n"
                                                            << text(build, *best);
    pruned_goals += pruned.goals();
    all_goals += exhaustive.goals();
    gathers += count_steps(*found, is_gather);
  }
  EXPECT_LT(pruned_goals, all_goals);
  EXPECT_EQ(gathers > 0, GetParam().workers > 0);
}

constexpr QueryShape query_shapes[] = {
    {.name = "Plain"},
    {.name = "Ordered", .ordered = true},
    {.name = "Limited", .limited = true},
    {.name = "TopRows", .ordered = true, .limited = true},
    {.name = "Cursor", .ordered = true, .fraction = 1.0F / 16},
    {.name = "Grouped", .grouped = true},
    {.name = "Parallel", .workers = 4},
    {.name = "ParallelOrdered", .ordered = true, .workers = 4},
    {.name = "ParallelTopRows", .ordered = true, .limited = true, .workers = 4},
    {.name = "ParallelTopGroups", .ordered = true, .limited = true, .grouped = true, .workers = 4},
};

INSTANTIATE_TEST_SUITE_P(RandomJoins, PruningTest, testing::ValuesIn(query_shapes), testing::PrintToStringParamName());

struct EffortTest : Fixture {
  // Whether any optional rule is tried on a semi join of tables of this size, whose keys repeat.
  bool explores(double rows, bool limits_effort) {
    struct : Tracer {
      void rewrote(const RuleEntry&, Rel, Rel) override {}
      void explored(const RuleEntry& rule, Rel, Rel) override { fired |= rule.need == Need::optional; }
      void implemented(const RuleEntry&, const Implementation&) override {}
      bool fired = false;
    } optional_rules;
    settings.limits_effort = limits_effort;
    FakeTable& crews = table("crew", rows);
    crews.distinct[0] = 5;
    const Rel ship = scan(table("ship", rows));
    const Rel crew = scan(crews);
    const Rel join = build.join(JoinKind::semi, build.equate(column(ship, 0), column(crew, 0)), ship, crew);
    EXPECT_NE(RealSearch(*this, {.tracer = &optional_rules}).best_plan(join, {}), nullptr);
    return optional_rules.fired;
  }
};

TEST_F(EffortTest, WithLimitedEffortOnlyAnExpensivePlanGetsAlternatives) {
  EXPECT_TRUE(explores(100, false));
  EXPECT_FALSE(explores(100, true));
  EXPECT_TRUE(explores(100000, true));
}

using MemoryLimitTest = Fixture;

TEST_F(MemoryLimitTest, NearItTheSearchSettlesForACompletePlan) {
  const Rel join = as_multi_join(build, random_join(*this, 1, {.inputs = 12}));
  RealSearch unlimited(*this);
  unlimited.best_plan(join, {});
  settings.memory_limit_bytes = Arena::current->bytes_held();
  RealSearch limited(*this);
  const PhysicalPlan* plan = limited.best_plan(join, {});
  ASSERT_NE(plan, nullptr);
  EXPECT_EQ(count_steps(*plan, [](const PhysicalPlan& step) { return step.inputs.empty(); }), 12);
  EXPECT_LT(limited.goals(), unlimited.goals());
}

using HurriedPipelineTest = Fixture;

TEST_F(HurriedPipelineTest, StillJoinsEveryTableWithRequiredRulesAlone) {
  struct : Tracer {
    void rewrote(const RuleEntry&, Rel, Rel) override {}
    void explored(const RuleEntry& rule, Rel, Rel) override { EXPECT_EQ(rule.need, Need::required) << rule.name; }
    void implemented(const RuleEntry&, const Implementation&) override {}
  } only_required_rules;
  settings.timeout_ms = clock.now_ms = 100;
  for (int inputs = 2; inputs <= 12; ++inputs) {
    const Rel join = as_multi_join(build, random_join(*this, inputs, {.inputs = inputs}));
    Pipeline pipeline({build, server, server, clock}, settings, {.tracer = &only_required_rules});
    const PhysicalPlan& plan =
        pipeline.optimize(pipeline.normalize(build.node(Output{join->columns.list()}, {join})), {});
    EXPECT_EQ(count_steps(plan, [](const PhysicalPlan& step) { return step.inputs.empty(); }), inputs);
  }
}

}  // namespace
}  // namespace optimizer
