//   MultiJoin(A, B, C, ...)  =>  the best few trees of binary joins
// A small join is handed to CommuteJoin, AssociateJoin and ExchangeJoins, which try every order in the memo. A larger
// one is ordered greedily first; if that plan is dear enough to repay it, dynamic programming then looks for the best.
#include <algorithm>

#include "ir/properties.h"
#include "join_order/enumerators.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// A pair takes about as long as a tenth of a unit of cost does, so this keeps the search near a tenth of the run time.
constexpr double pairs_per_cost_unit = 1;
constexpr double fewest_pairs = 200;
constexpr double most_pairs = 50000;

// Null for a graph in which the rules would miss orders: they make no cross product, and see through neither a lateral
// join nor a filter above an outer one.
Rel seed_for_rules(const JoinGraph& graph) {
  Rel tree = graph.vertex(0).rel;
  for (InputSet joined = InputSet::only(0); joined != graph.all();) {
    InputSet ready = graph.neighbours(joined);
    while (!ready.empty() && !graph.can_join(joined, InputSet::only(ready.first()))) ++ready;
    if (ready.empty()) return nullptr;
    const InputSet next = InputSet::only(ready.first());
    tree = graph.join(joined, tree, next, graph.vertex(ready.first()).rel, true);
    if (!tree->is<Join>() || tree->as<Join>().on->is(ScalarKind::true_value)) return nullptr;
    joined |= next;
  }
  return tree;
}

// The smallest input that can lead, among `candidates`.
std::optional<std::size_t> best_start(JoinTable& table, InputSet candidates) {
  std::optional<std::size_t> best;
  for (const std::size_t input : candidates) {
    if (table.graph().vertex(input).is_dependent()) continue;
    if (!best || table.rows(InputSet::only(input)) < table.rows(InputSet::only(*best))) best = input;
  }
  return best;
}

void search(JoinTable& table, const JoinSettings& limits, bool hurried) {
  const InputSet all = table.graph().all();
  const int size = static_cast<int>(all.size());
  if (size > limits.reorder_limit) return join_as_written(table);
  if (size > limits.greedy_limit || hurried) return enumerate_left_deep(table, best_start(table, all).value_or(0));
  enumerate_greedily(table);
  const double budget = std::clamp(table.cost(all) * pairs_per_cost_unit, fewest_pairs, most_pairs);
  if (size > limits.dp_limit || !enumerate_by_dp(table, static_cast<std::size_t>(budget))) {
    enumerate_left_deep(table, best_start(table, all).value_or(0));
  }
}

struct EnumerateJoins final : Rule {
  Pattern pattern() const override { return multi_join(); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto& join = rel->as<MultiJoin>();
    const JoinGraph graph(build, {to_vec(rel->inputs), join.members, to_vec(conjuncts(join.where))});
    const JoinSettings& limits = context.settings.joins;
    const bool hurried = context.subplanner.is_short_of_time();
    if (static_cast<int>(graph.size()) <= limits.exhaustive_limit && !hurried) {
      if (const Rel seed = seed_for_rules(graph)) return out.add(seed);
    }

    JoinTable table(graph, context.estimator, context.subplanner, context.settings);
    if ((join.stops_early || !join.wanted_order.empty()) && static_cast<int>(graph.size()) <= limits.reorder_limit) {
      const InputSet leaders = table.want_stream(rel);
      if (const auto first = best_start(table, leaders)) enumerate_stream(table, *first);
    }
    search(table, limits, hurried);
    for (const Rel tree : table.trees(graph.all())) out.add(tree);
  }
};

const Register<EnumerateJoins> enumerate_joins_rule(
    {"EnumerateJoins", "join", RuleKind::exploration,
     "Chooses the order of a multi-join, by a strategy that suits its size.", Need::required});

}  // namespace
}  // namespace optimizer
