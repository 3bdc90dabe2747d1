// What the IR asks of the server. Statistics and access paths have interfaces of their own.
#pragma once

#include "ir/scalar.h"

namespace optimizer {

class Builder;
class Prover;
struct WindowFrame;

enum class Builtin : std::uint8_t {
  coalesce,    // Two arguments of one type.
  when,        // CASE WHEN first THEN second END.
  least,       // Two bigints.
  subtract,    // Two bigints.
  multiply,    // Two bigints, or two numerics.
  divide,      // Two numerics.
  series,      // The bigints from the first argument to the second.
  same_value,  // IS NOT DISTINCT FROM, in a form that can be hashed. Null if the arguments' type has none.
  instant,     // A date or timestamp as a timestamptz, or NULL where that overflows. Null for any other type.
  // Aggregates.
  count_rows,
  count,
  sum,  // Of an integer or a numeric.
  min,  // These two are null if the type has none.
  max,
  // Window functions.
  row_number,
  rank,
};

class Catalog {
 public:
  virtual const Type* boolean_type() = 0;
  virtual const Type* numeric_type() = 0;
  virtual ScalarRef bigint(Builder& build, std::int64_t value) = 0;
  virtual ScalarRef builtin(Builder& build, Builtin function, Span<ScalarRef> args) = 0;

  // Compares under the left operand's own family and collation. Null if the family lacks that operator.
  virtual ScalarRef compare(Builder& build, Comparison comparison, ScalarRef left, ScalarRef right) = 0;

  // `(a, b) < (x, y)`, under each left operand's own family and collation. Null if one lacks that operator.
  virtual ScalarRef compare_rows(Builder& build, Comparison comparison, Span<ScalarRef> left,
                                 Span<ScalarRef> right) = 0;

  // As CAST does. Null if there is no such cast.
  virtual ScalarRef cast(Builder& build, ScalarRef value, const Type* type) = 0;

  // The same aggregate without its DISTINCT.
  virtual const Function* without_distinct(const Function* aggregate) = 0;

  // The same aggregate, which has no FILTER, with one as a further argument.
  virtual const Function* with_filter(const Function* aggregate, std::size_t arguments) = 0;
  virtual const Function* without_filter(const Function* aggregate) = 0;

  // An aggregate's call as a window function's. Null if it is DISTINCT or ordered.
  virtual ScalarRef as_window(Builder& build, ScalarRef aggregate) = 0;
  virtual const WindowFrame* frame(bool whole_partition) = 0;  // Or else up to the current row.

  virtual Prover& prover() = 0;

  // The value of an immutable call on literals.
  virtual ScalarRef evaluate(Builder& build, ScalarRef call) = 0;

  // A function's name, an operator's symbol or a constant's text.
  virtual const char* describe(const Function* function) = 0;

 protected:
  ~Catalog() = default;
};

}  // namespace optimizer
