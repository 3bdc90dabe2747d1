#include "base/interrupt.h"
#include "join_order/enumerators.h"

namespace optimizer {
namespace {

// Lists the pairs of disjoint connected sets that an edge joins (csg-cmp pairs).
//
// A predicate over three inputs, or a join that needs two other inputs first, is a hyperedge. The graph has a simple
// edge between each two of its ends instead, which yields a few pairs too many. Those have no entry in the JoinTable,
// or `combine` rejects them.
class PairEnumerator {
 public:
  PairEnumerator(const JoinGraph& graph, std::size_t budget) : graph_(graph), budget_(budget) {}

  // The result. A pair comes after all the pairs that form either of its two sets.
  Vec<std::pair<InputSet, InputSet>> pairs;

  // Fills `pairs`. Returns false if there are more than the budget.
  bool run() {
    for (std::size_t i = graph_.size(); i-- > 0 && within_budget();) {
      find_partners(InputSet::only(i));
      grow(InputSet::only(i), InputSet::first_n(i + 1), [&](InputSet set) { find_partners(set); });
    }
    return within_budget();
  }

 private:
  bool within_budget() const { return pairs.size() <= budget_; }

  // Visits each connected proper superset of `set` that adds no input of `excluded`.
  template <class Visit>
  void grow(InputSet set, InputSet excluded, const Visit& visit) {
    check_interrupts();
    const InputSet next = graph_.neighbours(set) - excluded;
    const auto each_extension = [&](const auto& action) {
      for (InputSet more = InputSet().next_subset_of(next); !more.empty() && within_budget();
           more = more.next_subset_of(next)) {
        action(set | more);
      }
    };
    each_extension(visit);
    each_extension([&](InputSet larger) { grow(larger, excluded | next, visit); });
  }

  // Pairs `left` with each adjacent connected set whose inputs all come after its first, which lists each pair once.
  void find_partners(InputSet left) {
    const InputSet excluded = left | InputSet::first_n(left.first() + 1);
    const InputSet next = graph_.neighbours(left) - excluded;
    const auto add = [&](InputSet right) { pairs.emplace_back(left, right); };
    for (const std::size_t start : next) {
      add(InputSet::only(start));
      grow(InputSet::only(start), excluded | (next & InputSet::first_n(start + 1)), add);
    }
    if (next.empty()) pairs.emplace_back(left, InputSet());  // A set without partners still uses up budget.
  }

  const JoinGraph& graph_;
  std::size_t budget_;
};

}  // namespace

bool enumerate_by_dp(JoinTable& table, std::size_t pair_budget) {
  PairEnumerator enumerator(table.graph(), pair_budget);
  if (!enumerator.run()) return false;
  for (const auto& [left, right] : enumerator.pairs) {
    if (table.has(left) && table.has(right)) table.combine(left, right);
  }
  return table.has(table.graph().all());
}

}  // namespace optimizer
