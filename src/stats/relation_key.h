// Identifies a relation by a key that stays the same from one planning of a statement to the next.
//
// Node and column ids are valid for one run only, and one relation has many trees. A key is a hash of what the rows are
// made of: tables by OID and alias, columns by name, the predicates, and the operators that change the number of rows.
// It does not depend on the order of joins, on where a predicate is tested, or on projections and sorts.
#pragma once

#include <optional>

#include "join_graph/join_graph.h"

namespace optimizer {

struct RelationKey {
  std::uint64_t shape = 0;      // Everything but the values of constants. It is the same for `x = 1` and `x = 2`.
  std::uint64_t constants = 0;  // The values of the constants.
  bool operator==(const RelationKey&) const = default;
};

// The one way to supply row counts from outside, in place of estimates. The estimator asks it about every relation,
// and about every set of inputs that a join enumerator considers.
class RowCountSource {
 public:
  // The relation's rows for one execution, over all processes. Returns nothing to keep the estimator's own figure.
  virtual std::optional<double> rows(RelationKey key) = 0;

 protected:
  ~RowCountSource() = default;
};

// Computes the keys of one run's relations.
class RelationKeys {
 public:
  explicit RelationKeys(const Builder& build) : build_(build) {}

  RelationKey of(Rel rel) { return finish(parts_of(rel)); }
  // The key of the join of these inputs of the graph. Every tree that joins them has this key.
  RelationKey of(const JoinGraph& graph, InputSet set);

 private:
  // The key of a select-project-join block before it is finished. Parts are combined by addition and union, so the
  // order of joins does not matter.
  struct Parts {
    RelationKey sum;  // The sum of the hashes of its sources, and of its predicates other than column equalities.
    Vec<ColumnSet> classes{};  // Of equal columns. Each join order spells these with other equalities.

    void add(const Parts& other);
    void equate(ColumnSet columns);
  };
  struct PartsOf;

  const Parts& parts_of(Rel rel);
  void add_filter(Parts& parts, ScalarRef predicate);
  void add_join(Parts& parts, JoinKind kind, ScalarRef on, Rel right);
  RelationKey finish(const Parts& parts) const;
  RelationKey hash(ScalarRef scalar);
  RelationKey hash(const ColumnSet& columns) const;

  const Builder& build_;
  Vec<const Parts*> parts_;  // By node id.
};

}  // namespace optimizer
