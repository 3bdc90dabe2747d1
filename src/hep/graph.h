// The query as a graph of mutable vertices over the immutable IR.
//
// A vertex knows its parents, so a firing replaces it under all of them at once. Each vertex caches the interned
// tree that it currently stands for. That tree is its digest, and is what rules are shown.
#pragma once

#include "ir/builder.h"

namespace optimizer::hep {

enum class Shape : std::uint8_t {
  dag,   // Equal subplans are one vertex.
  tree,  // Each vertex has one parent.
};

struct Vertex {
  const Operator* op;
  Vec<Vertex*> inputs;
  Vec<Vertex*> parents;  // Once for each edge. Unreachable ones stay until the next sweep.
  Rel tree = nullptr;    // Null once something below has changed.
  // The instructions, one bit each, that have nothing more to do here or below.
  std::uint64_t settled = 0;
  std::uint32_t mark = 0;
};

class Graph {
 public:
  Graph(Builder& build, Rel root, Shape shape);

  Vertex* root() const { return root_; }
  Rel tree_of(Vertex* vertex);
  std::size_t size() const { return vertices_.size(); }

  // Returns the vertex that has taken its place.
  Vertex* replace(Vertex* vertex, Rel replacement);

  // Merges vertices that have become equal, marks those that the root reaches, and drops the rest.
  void sweep();

  // What the root reaches. Each vertex comes after all its inputs, or before them, and left inputs before right.
  Vec<Vertex*> children_first();
  Vec<Vertex*> parents_first();

  // A fresh value for Vertex::mark.
  std::uint32_t new_mark() { return ++last_mark_; }

 private:
  Vertex* add(Rel rel);
  Vertex* twin_of(Rel rel);
  void invalidate(Vertex* vertex);
  void redirect(Span<Vertex*> parents, Vertex* from, Vertex* to);
  void collect(Vertex* vertex, bool right_first, Vec<Vertex*>& out);

  Builder& build_;
  Shape shape_;
  Vec<Vertex*> vertices_;
  Vec<Vertex*> by_digest_;  // By node id.
  std::uint32_t last_mark_ = 0;
  Vertex* root_;
};

}  // namespace optimizer::hep
