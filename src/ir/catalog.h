// What the IR asks of the server. Statistics and access paths have interfaces of their own.
#pragma once

#include "ir/scalar.h"

namespace optimizer {

class Builder;

enum class Builtin : std::uint8_t {
  coalesce,  // Two arguments of one type.
  least,     // Two bigints.
  subtract,  // Two bigints.
  multiply,  // Two bigints.
  count_rows,
  sum,        // The aggregate, of a bigint. It is a numeric.
  to_bigint,  // Of a numeric.
  series,     // The bigints from the first argument to the second.
  count,      // The aggregate: rows in which the argument is not null.
};

class Catalog {
 public:
  virtual const Type* boolean_type() = 0;
  virtual ScalarRef bigint(Builder& build, std::int64_t value) = 0;
  virtual ScalarRef builtin(Builder& build, Builtin function, Span<ScalarRef> args) = 0;

  // Compares under the left operand's own family and collation. Null if the family lacks that operator.
  virtual ScalarRef compare(Builder& build, Comparison comparison, ScalarRef left, ScalarRef right) = 0;

  // The same aggregate without its DISTINCT.
  virtual const Function* without_distinct(const Function* aggregate) = 0;

  // The same aggregate, which has no FILTER, with one as a further argument.
  virtual const Function* with_filter(const Function* aggregate, std::size_t arguments) = 0;

  // The value of an immutable call on literals.
  virtual ScalarRef evaluate(Builder& build, ScalarRef call) = 0;

  // A function's name, an operator's symbol or a constant's text.
  virtual const char* describe(const Function* function) = 0;

 protected:
  ~Catalog() = default;
};

}  // namespace optimizer
