// What the server can prove about predicates, from the meaning of their operators and functions.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// The values of a column for which a function of it that never decreases has a given result.
struct Preimage {
  ColumnId column;
  ScalarRef lower;
  ScalarRef upper;  // Null if `lower` is the only one.
  // If so, they are exactly those from `lower` up to, but not including, `upper`. Otherwise the function is less than
  // that result below `lower`, and greater above `upper`.
  bool is_exact;
};

// A false answer means only that there is no proof.
class Prover {
 public:
  // Whether the predicate is true, or is false or null, whenever all the premises are true.
  virtual bool implies(Span<ScalarRef> premises, ScalarRef predicate) = 0;
  virtual bool excludes(Span<ScalarRef> premises, ScalarRef predicate) = 0;

  // Whether the constraint is false, and not merely null, whenever all the premises are true.
  virtual bool violates(Span<ScalarRef> premises, ScalarRef constraint) = 0;

  // Whether the list of `x = ANY (list)` is a constant without nulls.
  virtual bool lists_no_null(ScalarRef in_list) = 0;

  // The validated CHECK constraints that read only the scan's attributes and call only built-in functions. None is
  // false for any row.
  virtual Vec<ScalarRef> checks(Builder& build, const Scan& scan) = 0;

  // Whether the expression is a distance that indexes order by, or the key of an index over all of the scan's table.
  virtual bool is_index_key(Builder& build, const Scan& scan, ScalarRef value) = 0;

  virtual std::optional<Preimage> preimage(Builder& build, ScalarRef call, ScalarRef result) = 0;

 protected:
  ~Prover() = default;
};

}  // namespace optimizer
