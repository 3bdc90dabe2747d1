// The inputs of a flattened join, the predicates among them, and which sets of them may be joined.
#pragma once

#include "join_graph/flatten.h"
#include "join_graph/input_set.h"

namespace optimizer {

class JoinGraph {
 public:
  // One input, with the kind and condition of the join that adds it.
  struct Vertex {
    Rel rel;
    JoinKind kind;
    ScalarRef on;
    bool lateral = false;  // It reads columns of earlier inputs.
    InputSet needs;        // The inputs that must be on the left side of its join.
    InputSet neighbours;   // The inputs that a predicate or a dependency connects it with.
    // Whether its left join may move into the right side of another: `(A left B) left C` to `A left (B left C)`.
    bool may_nest = false;

    // A dependent vertex is a lateral input, or the right side of a left, semi or anti join. It can only be joined as a
    // right side, either alone or together with the vertices that nest below it.
    bool is_dependent() const { return kind != JoinKind::inner || lateral; }
  };

  struct Predicate {
    ScalarRef scalar;
    InputSet inputs;
  };

  // An equivalence class of columns. Any two of them make an edge, whether the query compared those two or not.
  struct Equivalence {
    struct Member {
      ColumnId column;
      std::size_t input;
    };
    Vec<Member> members;  // Sorted by column id.
    InputSet inputs;
  };

  JoinGraph(Builder& build, FlatJoin flat);

  std::size_t size() const { return vertices_.size(); }
  InputSet all() const { return InputSet::first_n(size()); }
  const Vertex& vertex(std::size_t input) const { return vertices_[input]; }
  Span<Rel> inputs() const { return inputs_; }
  Span<Predicate> predicates() const { return predicates_; }
  Span<Equivalence> equivalences() const { return equivalences_; }

  InputSet neighbours(InputSet set) const;
  InputSet inputs_of(const ColumnSet& columns) const;
  // Whether all the set's vertices are dependent. The set is then the right side of its first vertex's join, which is
  // yet to be made.
  bool is_dependent(InputSet set) const { return !set.empty() && set.is_subset_of(dependent_); }
  // Whether it is valid to join the two sets with `left` on the left. They need not be connected.
  bool can_join(InputSet left, InputSet right) const;

  // The predicates that can first be tested when the two sets are joined, apart from a dependent vertex's own
  // condition.
  Vec<ScalarRef> predicates_between(InputSet left, InputSet right) const;

  // Builds the join of two trees, which hold the inputs in `left` and in `right`, with the predicates between them.
  Rel join(InputSet left, Rel left_tree, InputSet right, Rel right_tree) const;

 private:
  void add_equivalences(Span<ColumnSet> classes, Span<ScalarRef> equalities);
  void add_predicate(ScalarRef predicate);
  void connect(InputSet inputs);

  Builder& build_;
  Vec<Rel> inputs_;
  Vec<Vertex> vertices_;
  Vec<Predicate> predicates_;
  Vec<Equivalence> equivalences_;
  InputSet dependent_;
};

}  // namespace optimizer
