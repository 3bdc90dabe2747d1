// Each input is anchored at the leaf of the outline that reads its first table, and the inputs are joined as their
// anchors are. An input that cannot be joined there, such as a subquery that a rule has since unnested, is joined as
// soon as it can be.
#include "join_order/outlined_order.h"

#include <algorithm>

#include "base/interrupt.h"
#include "hints/sources.h"

namespace optimizer {
namespace {

// By input. Null for an input that the outline has no leaf for.
Vec<const hints::Outline*> find_anchors(const Builder& build, const JoinGraph& graph, const hints::Outline& outline) {
  Vec<std::pair<hints::Source, std::size_t>> sources;
  for (const std::size_t input : graph.all()) {
    for (const hints::Source& source : hints::sources_of(build, graph.vertex(input).rel))
      sources.emplace_back(source, input);
  }
  Vec<const hints::Outline*> anchors(graph.size());
  for (const auto& placed : sources) {
    const hints::Source& source = placed.first;
    if (anchors[placed.second] != nullptr) continue;
    // The nth oldest copy among the inputs is the nth in the outline. Any further ones there were made after the join.
    Vec<const hints::Outline*> leaves;
    const auto copy_of = [](const hints::Outline* leaf) { return leaf->table->copy; };
    for (const hints::Outline* leaf : outline.leaves) {
      if (source.is_exactly(*leaf->table))
        leaves.insert(std::ranges::upper_bound(leaves, copy_of(leaf), {}, copy_of), leaf);
    }
    const std::size_t older = std::ranges::count_if(sources, [&](const auto& other) {
      return other.first.is_copy_of(source) &&
             std::pair(other.first.first_column, &other) < std::pair(source.first_column, &placed);
    });
    if (older < leaves.size()) anchors[placed.second] = leaves[older];
  }
  return anchors;
}

// The inputs that are anchored at copies of one table, of which the outline has still more. A rule may have replaced
// one by newer copies, so that their ages no longer say which is which. Empty if they are too many to try each way.
Vec<std::size_t> inputs_with_doubtful_anchors(Span<const hints::Outline*> anchors, const hints::Outline& outline) {
  constexpr std::size_t most_permuted = 4;
  Vec<std::size_t> doubtful;
  for (std::size_t input = 0; input < anchors.size(); ++input) {
    if (anchors[input] == nullptr) continue;
    const auto is_same = [&](const hints::Outline* leaf) {
      return leaf != nullptr && leaf->table->is_same(*anchors[input]->table);
    };
    const auto anchored = std::ranges::count_if(anchors, is_same);
    if (anchored > 1 && anchored < std::ranges::count_if(outline.leaves, is_same)) doubtful.push_back(input);
  }
  return doubtful.size() <= most_permuted ? doubtful : Vec<std::size_t>();
}

class OutlinedTree {
 public:
  // The inputs without an anchor join the subtree that is the `place`th to be made.
  OutlinedTree(const JoinGraph& graph, Span<const hints::Outline*> anchors, std::size_t place)
      : graph_(graph), anchors_(anchors), place_(place) {}

  // Null if the inputs cannot be joined in this way.
  Rel build(const hints::Outline& outline) {
    const Part whole = part_of(outline);
    return whole.set == graph_.all() ? whole.tree : nullptr;
  }

 private:
  struct Part {
    InputSet set;
    Rel tree = nullptr;
  };

  Part single(std::size_t input) const { return {InputSet::only(input), graph_.vertex(input).rel}; }

  Part part_of(const hints::Outline& node) {
    check_interrupts();
    const std::size_t input = index_of(anchors_, &node);
    Part part = input < anchors_.size() ? with_waiting(single(input)) : Part();
    for (const auto* children : {&node.inputs, &node.subplans}) {
      for (const hints::Outline* child : *children) part = combine(part, part_of(*child));
    }
    return part;
  }

  std::optional<Part> join(Part a, Part b) const {
    if (!graph_.can_join(a.set, b.set)) std::swap(a, b);
    if (!graph_.can_join(a.set, b.set)) return std::nullopt;
    return Part{a.set | b.set, graph_.join(a.set, a.tree, b.set, b.tree)};
  }

  Part combine(Part a, Part b) {
    if (a.set.empty() || b.set.empty()) return a.set.empty() ? b : a;
    if (const auto joined = join(a, b)) return with_waiting(*joined);
    if (graph_.is_dependent(a.set)) std::swap(a, b);
    waiting_.push_back(b);
    return with_waiting(a);
  }

  Part with_waiting(Part part) {
    if (made_++ == place_) {
      for (const std::size_t input : graph_.all()) {
        if (anchors_[input] == nullptr) waiting_.push_back(single(input));
      }
    }
    for (std::size_t i = 0; i < waiting_.size();) {
      const auto joined = join(part, waiting_[i++]);
      if (!joined) continue;
      part = *joined;
      waiting_.erase(waiting_.begin() + static_cast<std::ptrdiff_t>(std::exchange(i, 0) - 1));
    }
    return part;
  }

  const JoinGraph& graph_;
  Span<const hints::Outline*> anchors_;
  std::size_t place_;
  std::size_t made_ = 0;
  Vec<Part> waiting_;  // Those that cannot be joined yet.
};

}  // namespace

Vec<Rel> outlined_orders(const Builder& build, const JoinGraph& graph, const hints::Outline& outline) {
  const Vec<const hints::Outline*> found = find_anchors(build, graph, outline);
  const std::size_t places = contains(found, nullptr) ? 2 * graph.size() : 1;
  const Vec<std::size_t> doubtful = inputs_with_doubtful_anchors(found, outline);
  Vec<std::size_t> shuffled = doubtful;
  Vec<const hints::Outline*> anchors = found;
  Vec<Rel> trees;
  do {
    for (std::size_t i = 0; i < doubtful.size(); ++i) anchors[doubtful[i]] = found[shuffled[i]];
    for (std::size_t place = 0; place < places; ++place) {
      const Rel tree = OutlinedTree(graph, anchors, place).build(outline);
      if (tree != nullptr && !contains(trees, tree)) trees.push_back(tree);
    }
  } while (std::next_permutation(shuffled.begin(), shuffled.end()));
  return trees;
}

}  // namespace optimizer
