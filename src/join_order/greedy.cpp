#include <algorithm>

#include "base/interrupt.h"
#include "join_order/enumerators.h"

namespace optimizer {
namespace {

// The input to join next: the one with the lowest `score` among the neighbours of `joined` or, if none of those can be
// joined, among all remaining inputs.
template <class Score>
std::size_t best_next_input(JoinTable& table, InputSet joined, Score score) {
  const JoinGraph& graph = table.graph();
  std::optional<std::size_t> best;
  for (const InputSet candidates : {graph.neighbours(joined), graph.all() - joined}) {
    double lowest = INFINITY;
    for (const std::size_t input : candidates) {
      if (!graph.can_join(joined, InputSet::only(input))) continue;
      const auto value = score(input);
      if (best && value >= lowest) continue;
      best = input;
      lowest = value;
    }
    if (best) break;
  }
  return best.value();
}

// Adds the remaining inputs to a set that has a plan, each time the one that leaves the fewest rows.
void complete_left_deep(JoinTable& table, InputSet joined) {
  while (joined != table.graph().all()) {
    const auto rows_with = [&](std::size_t input) { return table.estimate(joined | InputSet::only(input)); };
    const InputSet next = InputSet::only(best_next_input(table, joined, rows_with));
    table.combine(joined, next);
    joined |= next;
  }
}

// The one other input that has a column equal to this attribute of the scan `input`, if there is just one.
std::optional<std::size_t> supplier_of(const JoinGraph& graph, std::size_t input, int number) {
  const Vec<Attribute>& attributes = graph.vertex(input).rel->as<Scan>().attributes;
  const auto attribute = std::ranges::find(attributes, number, &Attribute::number);
  if (attribute == attributes.end()) return std::nullopt;
  for (const JoinGraph::Equivalence& equal : graph.equivalences()) {
    const InputSet others = equal.inputs - InputSet::only(input);
    if (std::ranges::count(equal.members, attribute->column, &JoinGraph::Equivalence::Member::column) > 0 &&
        others.is_single() && !graph.vertex(others.first()).is_dependent())
      return others.first();
  }
  return std::nullopt;
}

Vec<InputSet> single_inputs(const JoinGraph& graph) {
  Vec<InputSet> trees;
  for (const std::size_t input : graph.all()) trees.push_back(InputSet::only(input));
  return trees;
}

// Joins these trees, each time the two whose result is smallest. Returns those that are left when no two can be joined.
Vec<InputSet> join_greedily(JoinTable& table, Span<InputSet> forest) {
  const JoinGraph& graph = table.graph();
  struct Candidate {
    InputSet a;
    InputSet b;
    bool connected;
    double rows;
  };
  Vec<InputSet> trees;
  Vec<Candidate> candidates;
  const auto add_tree = [&](InputSet set) {
    const InputSet neighbours = graph.neighbours(set);
    for (const InputSet other : trees) {
      if (!graph.can_join(set, other) && !graph.can_join(other, set)) continue;
      const bool connected = neighbours.intersects(other);
      const double rows = connected ? table.estimate(set | other) : table.rows(set) * table.rows(other);
      candidates.push_back({other, set, connected, rows});
    }
    trees.push_back(set);
  };
  for (const InputSet tree : forest) add_tree(tree);
  while (!candidates.empty()) {
    const Candidate best =
        std::ranges::min(candidates, {}, [](const Candidate& c) { return std::pair(!c.connected, c.rows); });
    const InputSet joined = best.a | best.b;
    table.combine(best.a, best.b);
    std::erase_if(trees, [&](InputSet set) { return set.intersects(joined); });
    std::erase_if(candidates, [&](const Candidate& c) { return (c.a | c.b).intersects(joined); });
    add_tree(joined);
  }
  return trees;
}

}  // namespace

void enumerate_greedily(JoinTable& table) {
  if (join_greedily(table, single_inputs(table.graph())).size() > 1)
    throw InternalError{"the inputs of a join wait for each other"};
}

void enumerate_as_hinted(JoinTable& table, Span<InputSet> wanted) {
  Vec<InputSet> forest = single_inputs(table.graph());
  for (const InputSet set : wanted) {
    Vec<InputSet> inside;
    Vec<InputSet> outside;
    for (const InputSet tree : forest) (tree.is_subset_of(set) ? inside : outside).push_back(tree);
    append(outside, join_greedily(table, inside));
    forest = std::move(outside);
  }
  join_greedily(table, forest);
}

void enumerate_left_deep(JoinTable& table, std::size_t first) { complete_left_deep(table, InputSet::only(first)); }

std::optional<Star> find_star(const JoinGraph& graph, Estimator& estimator) {
  std::optional<Star> best;
  double fewest = INFINITY;
  for (const std::size_t centre : graph.all()) {
    const Rel table = graph.vertex(centre).rel;
    if (!table->is<Scan>() || graph.vertex(centre).is_dependent()) continue;
    for (const Vec<int>& index : table->as<Scan>().table->searchable) {
      const auto first = index.size() < 2 ? std::nullopt : supplier_of(graph, centre, index[0]);
      const auto second = first ? supplier_of(graph, centre, index[1]) : std::nullopt;
      if (!second || first == second || graph.vertex(*first).neighbours.contains(*second)) continue;
      const double pairs = estimator.rows(graph.vertex(*first).rel) * estimator.rows(graph.vertex(*second).rel);
      if (pairs >= fewest || pairs * estimator.costs().promise.rows_per_lookup > estimator.rows(table)) continue;
      best = {*first, *second, centre};
      fewest = pairs;
    }
  }
  return best;
}

void enumerate_from_star(JoinTable& table, const Star& star) {
  const InputSet keys = InputSet::only(star.first) | InputSet::only(star.second);
  table.combine(InputSet::only(star.first), InputSet::only(star.second));
  table.combine(keys, InputSet::only(star.centre));
  complete_left_deep(table, keys | InputSet::only(star.centre));
}

void join_as_written(JoinTable& table) {
  for (std::size_t i = 1; i < table.graph().size(); ++i) table.combine(InputSet::first_n(i), InputSet::only(i));
}

void enumerate_stream(JoinTable& table, std::size_t first) {
  for (InputSet joined = InputSet::only(first); joined != table.graph().all();) {
    constexpr double unindexed_factor = 1000;  // Not a cost: it ranks the inputs that no index serves last.
    const std::size_t next = best_next_input(table, joined, [&](std::size_t input) {
      return table.estimate(joined | InputSet::only(input)) * (table.can_look_up(joined, input) ? 1 : unindexed_factor);
    });
    table.combine(joined, InputSet::only(next));
    joined |= InputSet::only(next);
  }
}

}  // namespace optimizer
