// The query as a graph of mutable vertices over the immutable IR.
//
// A vertex knows its parents, so a firing replaces it under all of them at once. Each vertex caches the interned
// tree that it currently stands for. That tree is its digest, and is what rules are shown.
#pragma once

#include "base/hash_map.h"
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
  Rel tree = nullptr;    // The cached tree. Null once something below has changed.
  // One bit for each instruction whose rules are known to match neither here nor below.
  std::uint64_t settled = 0;
  std::uint32_t mark = 0;  // Records the last traversal that visited it. See `new_mark`.
};

class Graph {
 public:
  Graph(Builder& build, Rel root, Shape shape);

  Vertex* root() const { return root_; }
  Rel tree_of(Vertex* vertex);
  std::size_t size() const { return vertices_.size(); }

  // Replaces the vertex under all its parents, and returns the vertex of `replacement`.
  Vertex* replace(Vertex* vertex, Rel replacement);

  // Garbage collection: merges vertices that have become equal, and drops those that the root no longer reaches.
  void sweep();

  // The vertices that the root reaches, each after all its inputs or before them. Left inputs come before right ones.
  Vec<Vertex*> children_first();
  Vec<Vertex*> parents_first();

  // Starts a traversal, by returning a value that no Vertex::mark has yet.
  std::uint32_t new_mark() { return ++last_mark_; }

 private:
  Vertex* add(Rel rel);
  Vertex* find_vertex(Rel rel);  // The vertex that stands for this tree. Null if there is none, or for Shape::tree.
  void invalidate(Vertex* vertex);
  void redirect(Span<Vertex*> parents, Vertex* from, Vertex* to);
  void collect(Vertex* vertex, bool right_first, Vec<Vertex*>& out);

  Builder& build_;
  Shape shape_;
  Vec<Vertex*> vertices_;
  HashMap<Rel, Vertex*> by_digest_;
  std::uint32_t last_mark_ = 0;
  Vertex* root_;
};

}  // namespace optimizer::hep
