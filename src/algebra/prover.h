// What the algebra asks of the server about the meaning of operators, functions and constants.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// The values of a column for which a non-decreasing function of that column has a given result.
struct Preimage {
  ColumnId column;
  ScalarRef lower;
  ScalarRef upper;  // Null if `lower` is the only such value.
  // If true, the values are exactly those from `lower` up to, but not including, `upper`. If false, all that is known
  // is that the function is less than the result below `lower`, and greater above `upper`.
  bool is_exact;
};

// The proofs are incomplete: a false answer means only that none was found.
class Prover {
 public:
  // Whether the predicate is true whenever all the premises are. Premises::imply() builds on this, and proves more.
  virtual bool implies(Span<ScalarRef> premises, ScalarRef predicate) = 0;

  // Whether the predicate is false or null whenever all the premises are true.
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

  // Solves `call = result` for the column that the call reads. Empty unless the function is known never to decrease.
  virtual std::optional<Preimage> preimage(Builder& build, ScalarRef call, ScalarRef result) = 0;

  // Compares two constants: negative if a < b, zero if equal, positive if a > b. Empty if the family cannot tell.
  virtual std::optional<int> order(ScalarRef a, ScalarRef b, ObjectId family, ObjectId collation) = 0;

  // The elements of a constant array, without its nulls. Empty if the array is too long to be worth reasoning about.
  virtual Vec<ScalarRef> elements(Builder& build, ScalarRef array) = 0;

  // A hash of a constant's bytes that is the same in every planning run, and so may be stored.
  virtual std::uint32_t digest(ScalarRef constant) = 0;

  // The aggregate's name as in AggregateProperties, but also `sum` or `avg` for the other types whose partial sums may
  // be added up as a parallel plan does, such as float8.
  virtual AggregateProperties::Name decomposable_name(const Function* aggregate) = 0;

  // Divides a sum by a `numeric` count as avg() of that type does. The sum is null wherever the count is zero.
  virtual ScalarRef average(Builder& build, ScalarRef sum, ScalarRef count) = 0;

 protected:
  ~Prover() = default;
};

}  // namespace optimizer
