// The join enumerators and the memo price the same tree alike.
#include "enumerators.h"
#include "random_joins.h"

namespace optimizer {
namespace {

struct Scenario {
  const char* name;
  JoinTable::Mode mode = JoinTable::single;
  int workers = 0;
  bool inner_only = false;
  bool is_ordered = false;
  float fraction = 1;
};

void PrintTo(const Scenario& scenario, std::ostream* out) { *out << scenario.name; }

// The memo may choose each join's algorithm and sides, as the enumerator does, but not another tree.
cascades::Options fixed_order() {
  cascades::Options options;
  for (const RuleEntry* entry : Registry::global().rules())
    options.disabled.set(entry->index, entry->kind == RuleKind::exploration);
  options.disabled &= ~rules_named({"CommuteJoin", "JoinToIndexLoop", "SemiToDistinctJoin"});
  return options;
}

struct CostAgreementTest : Fixture, testing::WithParamInterface<Scenario> {
  struct Costs {
    double in_table;
    double in_memo;
    std::string plan;
  };

  // The memo reads such a relation whole, while the table streams it like any other.
  bool has_step_of_one_row(Rel tree) {
    return estimator.rows(tree) <= 1 ||
           std::ranges::any_of(tree->inputs, [&](Rel input) { return has_step_of_one_row(input); });
  }

  // Both costs of the tree that dynamic programming finds best. Nothing if the join has no plan in the scenario's mode.
  std::optional<Costs> costs_of_best_tree(unsigned seed) {
    const Scenario& scenario = GetParam();
    settings.max_workers = scenario.workers;
    // An ordered stream takes its order from its first input, which the memo might otherwise get by sorting.
    settings.enabled.sort = settings.enabled.merge_join = !scenario.is_ordered;
    const FlatJoin join = random_join(*this, seed, {2 + static_cast<int>(seed % 7), scenario.inner_only});
    const JoinGraph graph(build, join);
    RealSearch search(*this, fixed_order());
    JoinTable table(graph, search.model(), search);
    EXPECT_TRUE(enumerate_by_dp(table, ample_pairs));
    if (scenario.mode == JoinTable::streaming) {
      const Vec<SortKey> order(scenario.is_ordered ? 1 : 0, {column(join.inputs[0], 0)});
      table.plan_stream(as_multi_join(build, join), {.order = keep(order), .fraction = scenario.fraction});
    }
    const double cost = table.cost(graph.all(), scenario.mode);
    if (std::isinf(cost)) return std::nullopt;
    const Rel tree = table.tree(graph.all(), scenario.mode);
    if (scenario.mode == JoinTable::streaming && has_step_of_one_row(tree)) return std::nullopt;
    const PhysicalPlan* plan = search.best_plan(tree, table.required(scenario.mode));
    if (plan == nullptr) return Costs{cost, INFINITY, "no plan"};
    return Costs{cost, plan->goal, to_text(build, *plan).c_str()};
  }
};

// The two call the same functions, so most trees come out equal to the last digit. The others differ in an estimate
// that the table derives for a set of inputs and the memo for a tree, such as the distinct parameters of a Memoize.
TEST_P(CostAgreementTest, OnTheEnumeratorsBestTree) {
  int compared = 0;
  int close = 0;
  int equal = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    const auto costs = costs_of_best_tree(seed);
    if (!costs) continue;
    const double ratio = costs->in_table / costs->in_memo;
    EXPECT_LT(std::max(ratio, 1 / ratio), 2) << "seed " << seed << "\n" << costs->plan;
    ++compared;
    close += std::abs(ratio - 1) < 0.1 ? 1 : 0;
    equal += std::abs(ratio - 1) < 1e-6 ? 1 : 0;
  }
  EXPECT_GT(compared, 50);
  EXPECT_GT(close, compared * 0.97);
  EXPECT_GT(equal, compared * 0.6);
}

constexpr Scenario scenarios[] = {
    {.name = "InnerJoins", .inner_only = true},
    {.name = "AllKinds"},
    {.name = "WithGather", .workers = 4},
    {.name = "Partial", .mode = JoinTable::partial, .workers = 4},
    {.name = "Replicated", .mode = JoinTable::replicated, .workers = 4},
    {.name = "FirstRows", .mode = JoinTable::streaming, .fraction = 1.0F / 16},
    {.name = "FirstRowsInOrder", .mode = JoinTable::streaming, .is_ordered = true, .fraction = 1.0F / 16},
};

INSTANTIATE_TEST_SUITE_P(RandomJoins, CostAgreementTest, testing::ValuesIn(scenarios),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace optimizer
