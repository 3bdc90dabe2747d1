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

}  // namespace

void enumerate_greedily(JoinTable& table) {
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
  for (const std::size_t input : graph.all()) add_tree(InputSet::only(input));
  while (trees.size() > 1) {
    if (candidates.empty()) throw InternalError{"the inputs of a join wait for each other"};
    const Candidate best =
        std::ranges::min(candidates, {}, [](const Candidate& c) { return std::pair(!c.connected, c.rows); });
    const InputSet joined = best.a | best.b;
    table.combine(best.a, best.b);
    std::erase_if(trees, [&](InputSet set) { return set.intersects(joined); });
    std::erase_if(candidates, [&](const Candidate& c) { return (c.a | c.b).intersects(joined); });
    add_tree(joined);
  }
}

void enumerate_left_deep(JoinTable& table, std::size_t first) {
  for (InputSet joined = InputSet::only(first); joined != table.graph().all();) {
    const auto rows_with = [&](std::size_t input) { return table.estimate(joined | InputSet::only(input)); };
    const InputSet next = InputSet::only(best_next_input(table, joined, rows_with));
    table.combine(joined, next);
    joined |= next;
  }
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
