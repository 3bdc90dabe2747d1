// What the algebra asks of the server about the meaning of operators, functions and constants.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// A range of a column that follows from a comparison of a function of that column.
struct Preimage {
  enum class Precision : std::uint8_t {
    rough,  // The range may be wider than needed, but is cheap to test on each row.
    tight,  // Its ends may take long to compute, which an index scan does only once.
  };

  ScalarRef range;
  bool is_exact;  // The comparison also follows from the range.
};

// One of the values that a conditional expression chooses from.
struct Branch {
  Vec<ScalarRef> passed_over;  // None of these conditions is true where it is chosen.
  ScalarRef condition;         // This one is.
  ScalarRef value;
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

  // Solves `call COMPARISON value` for the one column that the call reads. Empty unless the call is made of functions
  // that are known to be monotone, or nearly so. The range fails only where `value`, or a time zone's name, does.
  virtual std::optional<Preimage> preimage(Builder& build, ScalarRef call, Comparison comparison, ScalarRef value,
                                           Preimage::Precision precision) = 0;

  // The branches of a CASE, COALESCE, NULLIF, GREATEST or LEAST, of which one is chosen. Empty for any other scalar.
  virtual Vec<Branch> branches(Builder& build, ScalarRef scalar) = 0;

  // `array @> ARRAY[x]`, which is true exactly where `x = ANY (array)` is. Null if the two compare differently.
  virtual ScalarRef as_containment(Builder& build, ScalarRef in_list) = 0;

  // Compares two constants: negative if a < b, zero if equal, positive if a > b. Empty if the family cannot tell.
  virtual std::optional<int> order(ScalarRef a, ScalarRef b, ObjectId family, ObjectId collation) = 0;

  // The elements of a constant array, without its nulls, or those of an `ARRAY[...]`. Empty for any other array, and
  // for one that is too long to be worth reasoning about.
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
