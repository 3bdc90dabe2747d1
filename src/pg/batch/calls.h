// Compiles calls of the server's built-in operators and functions, to a kernel where there is one. Each function
// returns null for a call that only the server's evaluator may make, such as that of a user's function.
#pragma once

#include "batch/kernels.h"
#include "pg/batch/expression.h"

namespace pg::batch {

Expression* compile_operator(Formula& formula, OpExpr* call);
Expression* compile_function(Formula& formula, FuncExpr* call);
// `x = ANY (array)` and `x <> ALL (array)`, for a constant array.
Expression* compile_list_test(Formula& formula, ScalarArrayOpExpr* call);

// What a binary operator does, as far as the kernels are concerned.
struct KnownOperator {
  enum class Operands : std::uint8_t {
    other,
    integers,
    words,  // Two values of one type that is not an integer. See `is_word_type`.
    floats,
    numerics,
  };

  KnownOperator(Oid id, Oid collation);

  bool has_words() const { return operands == Operands::integers || operands == Operands::words; }

  Operands operands = Operands::other;
  std::optional<Bytes> bytes;  // If the operands are equal only when some of their bytes are.
  std::optional<Test> test;
  std::optional<Arithmetic> arithmetic;
};

}  // namespace pg::batch
