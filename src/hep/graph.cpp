#include "hep/graph.h"

#include <algorithm>

#include "base/interrupt.h"

namespace optimizer::hep {

Graph::Graph(Builder& build, Rel root, Shape shape) : build_(build), shape_(shape), root_(add(root)) {}

Vertex* Graph::find_vertex(Rel rel) {
  if (shape_ == Shape::tree) return nullptr;
  const auto found = by_digest_.find(rel);
  Vertex* existing = found != by_digest_.end() ? found->second : nullptr;
  return existing != nullptr && existing->tree == rel ? existing : nullptr;
}

Vertex* Graph::add(Rel rel) {
  if (Vertex* existing = find_vertex(rel)) return existing;
  check_interrupts();
  auto* vertex = make<Vertex>(rel->op);
  vertex->inputs.reserve(rel->inputs.size());
  for (const Rel input : rel->inputs) {
    vertex->inputs.push_back(add(input));
    vertex->inputs.back()->parents.push_back(vertex);
  }
  vertex->tree = rel;
  vertices_.push_back(vertex);
  return by_digest_[rel] = vertex;
}

Rel Graph::tree_of(Vertex* vertex) {
  if (vertex->tree != nullptr) return vertex->tree;
  check_interrupts();
  Vec<Rel> inputs;
  inputs.reserve(vertex->inputs.size());
  for (Vertex* input : vertex->inputs) inputs.push_back(tree_of(input));
  const Rel tree = build_.node(vertex->op, inputs);
  if (find_vertex(tree) == nullptr) by_digest_[tree] = vertex;
  return vertex->tree = tree;
}

void Graph::invalidate(Vertex* vertex) {
  if (vertex->tree == nullptr) return;
  check_interrupts();
  vertex->tree = nullptr;
  vertex->settled = 0;
  for (Vertex* parent : vertex->parents) invalidate(parent);
}

void Graph::redirect(Span<Vertex*> parents, Vertex* from, Vertex* to) {
  for (Vertex* parent : parents) *std::ranges::find(parent->inputs, from) = to;
  append(to->parents, parents);
  if (root_ == from) root_ = to;
}

Vertex* Graph::replace(Vertex* vertex, Rel replacement) {
  // The parents are set aside first, as the replacement may contain the vertex itself, or equal one of them.
  const Vec<Vertex*> parents = std::exchange(vertex->parents, {});
  for (Vertex* parent : parents) invalidate(parent);
  Vertex* added = add(replacement);
  redirect(parents, vertex, added);
  return added;
}

void Graph::sweep() {
  tree_of(root_);
  for (Vertex* vertex : children_first()) {
    Vertex* existing = find_vertex(vertex->tree);
    if (existing == nullptr) {
      by_digest_[vertex->tree] = vertex;
    } else if (existing != vertex) {
      redirect(std::exchange(vertex->parents, {}), vertex, existing);
    }
  }
  Vec<Vertex*> reachable = children_first();
  const auto is_garbage = [&](const Vertex* vertex) { return vertex->mark != last_mark_; };
  for (Vertex* vertex : vertices_) {
    if (is_garbage(vertex)) vertex->tree = nullptr;
  }
  for (Vertex* vertex : reachable) std::erase_if(vertex->parents, is_garbage);
  vertices_ = std::move(reachable);
}

void Graph::collect(Vertex* vertex, bool right_first, Vec<Vertex*>& out) {
  if (std::exchange(vertex->mark, last_mark_) == last_mark_) return;
  check_interrupts();
  const std::size_t count = vertex->inputs.size();
  for (std::size_t i = 0; i < count; ++i) collect(vertex->inputs[right_first ? count - 1 - i : i], right_first, out);
  out.push_back(vertex);
}

Vec<Vertex*> Graph::children_first() {
  Vec<Vertex*> order;
  new_mark();
  collect(root_, /*right_first=*/false, order);
  return order;
}

Vec<Vertex*> Graph::parents_first() {
  Vec<Vertex*> order;
  new_mark();
  collect(root_, /*right_first=*/true, order);
  std::ranges::reverse(order);
  return order;
}

}  // namespace optimizer::hep
