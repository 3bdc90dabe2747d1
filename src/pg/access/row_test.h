// Evaluates a scan's conditions at planning time, on values from the statistics and on sampled rows.
#pragma once

#include "pg/catalog/statement.h"

extern "C" {
#include "executor/executor.h"
}

namespace pg {

// Whether the predicate may be evaluated on rows that the query itself would never pass to it. It must be cheap, unable
// to fail, free of side effects and parameters, and call no user's function that is not leakproof.
bool is_safe_to_test(ScalarRef predicate, Span<ir::Attribute> attributes);

// A predicate compiled for the executor, to be tested on rows laid out as `attributes` says. Like every object of a
// planning run it has no destructor, and its memory is freed with the planner's memory context.
class RowTest {
 public:
  RowTest(Statement& statement, ScalarRef predicate, Span<ir::Attribute> attributes);

  bool passes(TupleTableSlot* row) const;

 private:
  ExprState* condition_;
  ExprContext* context_;
};

// Maps the values of one type to doubles, for ir::Value::position: a number or a time to its magnitude, and any other
// value to its hash. `exist` is false for a type that is neither of those nor hashable.
class Positions {
 public:
  explicit Positions(const ir::Type& type);

  bool exist() const { return is_ordered() || hash_ != nullptr; }
  bool is_ordered() const;
  double operator()(Datum value) const;

 private:
  Oid type_;
  Oid collation_;
  FmgrInfo* hash_ = nullptr;
};

}  // namespace pg
