#include "join_order/join_orders.h"

#include <algorithm>

#include "join_order/enumerators.h"

namespace optimizer {
namespace {

// A left-deep tree from which the memo's reordering rules reach every order. Null if the rules would miss some orders:
// they make no cross product, and cannot move a lateral join or a filter above an outer join.
Rel seed_for_rules(const JoinGraph& graph) {
  Rel tree = graph.vertex(0).rel;
  for (InputSet joined = InputSet::only(0); joined != graph.all();) {
    InputSet ready = graph.neighbours(joined);
    while (!ready.empty() && !graph.can_join(joined, InputSet::only(ready.first()))) ++ready;
    if (ready.empty()) return nullptr;
    const InputSet next = InputSet::only(ready.first());
    tree = graph.join(joined, tree, next, graph.vertex(ready.first()).rel);
    if (!tree->is<Join>() || tree->as<Join>().on->is(ScalarKind::true_value)) return nullptr;
    joined |= next;
  }
  return tree;
}

// The smallest input among `candidates` that can start a tree.
std::optional<std::size_t> best_start(JoinTable& table, InputSet candidates) {
  std::optional<std::size_t> best;
  for (const std::size_t input : candidates) {
    if (table.graph().vertex(input).is_dependent()) continue;
    if (!best || table.rows(InputSet::only(input)) < table.rows(InputSet::only(*best))) best = input;
  }
  return best;
}

JoinTable::Mode mode_of(Distribution distribution) {
  if (distribution == Distribution::single) return JoinTable::single;
  return distribution == Distribution::partial ? JoinTable::partial : JoinTable::replicated;
}

}  // namespace

// What has been worked out for one multi-join.
struct JoinOrders::Enumeration {
  JoinGraph graph;
  JoinTable* table = nullptr;         // Null for a join that is left to the rules, and while the table is being filled.
  Vec<Required> streams{};            // The requirements that `streaming_order` has been asked for.
  Rel seed = nullptr;                 // For a join that is left to the rules.
  Rel trees[JoinTable::streaming]{};  // The best tree for each distribution, once it has been asked for.
};

JoinOrders::Order JoinOrders::best_order(Rel multi_join, Distribution distribution) {
  const auto [known, is_new] = joins_.try_emplace(multi_join);
  if (is_new) {
    const auto& op = multi_join->as<MultiJoin>();
    known->second = make<Enumeration>(
        JoinGraph(model_.estimator.builder(), {to_vec(multi_join->inputs), op.members, to_vec(conjuncts(op.where))}));
  }
  Enumeration& join = *known->second;
  if (is_new) {
    const bool is_small = static_cast<int>(join.graph.size()) <= model_.settings.joins.exhaustive_limit;
    // Hints may ask for a cross product, which the rules do not make.
    if (is_small && hints::guide_for_joins(model_.settings) == nullptr && !subplanner_.is_short_of_time() &&
        !find_star(join.graph, model_.estimator))
      join.seed = seed_for_rules(join.graph);
    if (join.seed == nullptr) enumerate(join);
  }
  if (join.seed != nullptr) return {.tree = join.seed, .is_seed = true};
  const JoinTable::Mode mode = mode_of(distribution);
  if (join.trees[mode] == nullptr && join.table != nullptr) join.trees[mode] = join.table->tree(join.graph.all(), mode);
  return {join.trees[mode]};
}

// Fills the join's table by the strategy that suits its size. Unless the join is very large, a greedy pass comes first,
// and its plan's cost sets the budget for dynamic programming.
void JoinOrders::enumerate(Enumeration& join) {
  JoinTable& table = *make<JoinTable>(join.graph, model_, subplanner_);
  const JoinSettings& limits = model_.settings.joins;
  const InputSet all = join.graph.all();
  const int size = static_cast<int>(all.size());
  if (hints::Guide* guide = hints::guide_for_joins(model_.settings))
    enumerate_as_hinted(table, guide->wanted_joins(join.graph));
  if (size > limits.reorder_limit) {
    join_as_written(table);
  } else if (size > limits.greedy_limit || subplanner_.is_short_of_time()) {
    enumerate_left_deep(table, best_start(table, all).value_or(0));
  } else {
    if (const auto star = find_star(join.graph, model_.estimator)) enumerate_from_star(table, *star);
    enumerate_greedily(table);
    const CostParameters::Effort& effort = model_.settings.costs.effort;
    const double without_workers = table.cost(all, JoinTable::replicated);
    const double work = std::isfinite(without_workers) ? without_workers : table.cost(all);
    const double pairs = std::max(effort.fewest_pairs, std::min(work * effort.pairs_per_cost_unit, effort.most_pairs));
    if (size > limits.dp_limit || !enumerate_by_dp(table, static_cast<std::size_t>(pairs)))
      enumerate_left_deep(table, best_start(table, all).value_or(0));
  }
  join.table = &table;
}

Rel JoinOrders::streaming_order(Rel multi_join, const Required& required) {
  const auto known = joins_.find(multi_join);
  if (known == joins_.end() || known->second->table == nullptr) return nullptr;
  Enumeration& join = *known->second;
  const Required stream{.order = required.order, .distribution = required.distribution, .fraction = required.fraction};
  if (static_cast<int>(join.graph.size()) > model_.settings.joins.reorder_limit || contains(join.streams, stream))
    return nullptr;
  join.streams.push_back(stream);

  // Planning the inputs may bring the search back to this join. Hide the table, so that no second pass starts.
  JoinTable& table = *std::exchange(join.table, nullptr);
  const auto first = best_start(table, table.plan_stream(multi_join, stream));
  if (first) enumerate_stream(table, *first);
  join.table = &table;

  const InputSet all = join.graph.all();
  const Size size{table.rows(all), model_.estimator.stats(multi_join).width};
  const double sorting = stream.order.empty() ? 0 : model_.formulas.sort(size).at(stream.fraction);
  if (!first || table.cost(all, JoinTable::streaming) >= table.cost(all) + sorting) return nullptr;
  return table.tree(all, JoinTable::streaming);
}

}  // namespace optimizer
