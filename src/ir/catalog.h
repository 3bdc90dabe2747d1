// What the IR asks of the server. Statistics and access paths have interfaces of their own.
#pragma once

#include "ir/scalar.h"

namespace optimizer {

class Builder;
class Calendar;
class Prover;
class RangeAnalyzer;
struct WindowFrame;

// The functions that rules may introduce. Where a type lacks one, `Catalog::builtin` returns a null pointer.
enum class Builtin : std::uint8_t {
  coalesce,    // Two arguments of one type.
  when,        // CASE WHEN first THEN second END.
  least,       // The smaller of two bigints.
  subtract,    // Of two bigints.
  multiply,    // Of two bigints, or of two numerics.
  divide,      // Of two numerics.
  series,      // The bigints from the first argument to the second.
  elements,    // The set of an array's elements, under the collation of the second argument.
  same_value,  // IS NOT DISTINCT FROM, in a form that can be hashed. Not every type has one.
  instant,     // A date or timestamp as a timestamptz, or SQL NULL where that overflows. No other type has it.
  row,         // An anonymous record of the arguments.
  // Aggregates.
  count_rows,
  count,
  sum,  // Of an integer or a numeric.
  min,  // Not every type has `min` and `max`.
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

  // Builds a comparison under the left operand's own family and collation. Null if the family lacks that operator.
  virtual ScalarRef compare(Builder& build, Comparison comparison, ScalarRef left, ScalarRef right) = 0;

  // Builds a row comparison such as `(a, b) < (x, y)`, under each left operand's own family and collation. Null if a
  // family lacks that operator.
  virtual ScalarRef compare_rows(Builder& build, Comparison comparison, Span<ScalarRef> left,
                                 Span<ScalarRef> right) = 0;

  // Builds `CAST(value AS type)`. Null if there is no such cast.
  virtual ScalarRef cast(Builder& build, ScalarRef value, const Type* type) = 0;

  // The same aggregate without its DISTINCT.
  virtual const Function* without_distinct(const Function* aggregate) = 0;

  // The same aggregate with a FILTER, whose condition follows its `arguments` ordinary arguments. It must not have a
  // FILTER yet.
  virtual const Function* with_filter(const Function* aggregate, std::size_t arguments) = 0;
  virtual const Function* without_filter(const Function* aggregate) = 0;

  // Turns an aggregate call into a window function call. Null if the aggregate is DISTINCT or ordered.
  virtual ScalarRef as_window(Builder& build, ScalarRef aggregate) = 0;
  // The ROWS frame from the start of the partition to its end or, unless `whole_partition`, to the current row.
  virtual const WindowFrame* frame(bool whole_partition) = 0;

  virtual Prover& prover() = 0;
  virtual RangeAnalyzer& ranges() = 0;
  virtual Calendar& calendar() = 0;

  // Folds an immutable call whose arguments are all literals.
  virtual ScalarRef evaluate(Builder& build, ScalarRef call) = 0;

  // A function's name, an operator's symbol or a constant's text.
  virtual const char* describe(const Function* function) = 0;

 protected:
  ~Catalog() = default;
};

}  // namespace optimizer
