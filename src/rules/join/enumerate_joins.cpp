//   MultiJoin(A, B, C, ...)  =>  the best few trees of binary joins
// A small inner join is handed to CommuteJoin and AssociateJoin, which try every order in the memo. A larger one is
// ordered greedily first; if that plan is dear enough to repay it, dynamic programming then looks for the best.
#include <algorithm>

#include "ir/facts.h"
#include "joins/enumerators.h"
#include "rule/registry.h"

namespace optimizer {
namespace {

// A pair takes about as long as a tenth of a unit of cost does, so this keeps the search near a tenth of the run time.
constexpr double pairs_per_cost_unit = 1;
constexpr double fewest_pairs = 200;
constexpr double most_pairs = 50000;

Rel seed_for_rules(const JoinGraph& graph) {
  Rel tree = graph.vertex(0).rel;
  for (InputSet joined = InputSet::only(0); joined != graph.all();) {
    const InputSet connected = graph.neighbours(joined);
    const std::size_t next = (connected.empty() ? graph.all() - joined : connected).first();
    tree = graph.join(joined, tree, InputSet::only(next), graph.vertex(next).rel, true);
    joined |= InputSet::only(next);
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
    bool all_inner = true;
    for (const std::size_t input : graph.all()) all_inner &= !graph.vertex(input).is_dependent();
    if (all_inner && static_cast<int>(graph.size()) <= context.settings.joins.exhaustive_limit)
      return out.add(seed_for_rules(graph));

    JoinTable table(graph, context.estimator, context.subplanner, context.settings);
    search(table, context.settings.joins, context.subplanner.is_hurried());
    for (const Rel tree : table.trees(graph.all())) out.add(tree);
    if (!join.stops_early) return;
    const InputSet leaders = join.wanted_order.empty()
                                 ? graph.all()
                                 : graph.inputs_of(rel->facts().equivalents(join.wanted_order[0].column));
    if (const auto first = best_start(table, leaders)) out.add(streaming_tree(table, *first));
  }
};

const Register<EnumerateJoins> entry({"EnumerateJoins", "join", RuleKind::exploration,
                                      "Chooses the order of a multi-join, by a strategy that suits its size.",
                                      Need::required});

}  // namespace
}  // namespace optimizer
