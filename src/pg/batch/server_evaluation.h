// The parts of a batch expression that the server evaluates, one row at a time.
#pragma once

#include "pg/batch/expression.h"

namespace pg::batch {

// Runs an expression and all below it through the server's evaluator.
Expression* evaluate_by_server(Formula& formula, Node* node);

// Calls one function on vectors of arguments.
class ServerCall {
 public:
  ServerCall(Node* call, Oid function, int arguments, Oid collation, Workspace& workspace);

  void run(Span<Vector> arguments, Selection rows, Vector out) const;

 private:
  FunctionCallInfo call_;
  ValueType result_;
  Workspace& workspace_;
};

// Makes the record through which a function is called. `expression` tells a polymorphic function its types.
FunctionCallInfo prepare_call(Oid function, int arguments, Oid collation, Node* expression = nullptr);

inline NullableDatum invoke(FunctionCallInfo call) {
  call->isnull = false;
  const Datum value = FunctionCallInvoke(call);
  return {value, call->isnull};
}

}  // namespace pg::batch
