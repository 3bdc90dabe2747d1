// The inputs of a flattened join, the predicates among them, and which sets of them may be joined.
#pragma once

#include "join_graph/flatten.h"
#include "join_graph/input_set.h"

namespace optimizer {

class JoinGraph {
 public:
  struct Vertex {
    Rel rel;
    JoinKind kind;
    ScalarRef on;
    bool lateral = false;
    InputSet needs;  // What must be on the left when it is joined.
    InputSet neighbours;
    bool may_nest = false;  // It may be joined within the right side of a left join that holds all that it needs.

    // A dependent vertex only ever leads the right side of a join, alone or with those that nest below it.
    bool is_dependent() const { return kind != JoinKind::inner || lateral; }
  };

  struct Predicate {
    ScalarRef scalar;
    InputSet inputs;
  };

  // Columns that are all equal. Any two of them make an edge, whether the query compared those two or not.
  struct Equivalence {
    struct Member {
      ColumnId column;
      std::size_t input;
    };
    Vec<Member> members;  // By column id.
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
  // Whether the set still waits for the join of its first vertex.
  bool is_dependent(InputSet set) const { return !set.empty() && set.is_subset_of(dependent_); }
  bool can_join(InputSet left, InputSet right) const;

  // The predicates that become testable when the two sets meet, apart from a dependent vertex's own condition.
  Vec<ScalarRef> predicates_between(InputSet left, InputSet right) const;

  // The join of two trees, which hold the given sets.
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
