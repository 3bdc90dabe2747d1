// Evaluates a scan's conditions at planning time, on values from the statistics and on sampled rows.
#pragma once

#include "base/cost_parameters.h"
#include "pg/catalog/statement.h"

extern "C" {
#include "executor/executor.h"
}

namespace pg {

// Whether the predicate may be evaluated on rows that the query itself would never pass to it. It must be cheap, unable
// to fail, free of side effects and parameters, and call no user's function that is not leakproof.
bool is_safe_to_test(ScalarRef predicate, Span<ir::Attribute> attributes, const ir::CostParameters& costs);

// Whether a condition that costs this much for each row is cheap enough to test while planning.
bool is_cheap_to_test(double cost, const ir::CostParameters& costs);

// Whether a value of variable length is stored out of line or compressed, or is longer than `most_bytes`.
bool is_large_value(Datum value, double most_bytes);

// A predicate compiled for the executor, to be tested on rows laid out as `attributes` says. Like every object of a
// planning run it has no destructor, and its memory is freed with the planner's memory context.
class RowTest {
 public:
  RowTest(Statement& statement, ScalarRef predicate, Span<ir::Attribute> attributes);
  // Tests a list of conditions on relation 1, in their order.
  explicit RowTest(List* conditions);

  bool passes(TupleTableSlot* row) const;
  // Whether testing the row would read a value that `is_large_value`.
  bool reads_large_value(TupleTableSlot* row, double most_bytes) const;

 private:
  Vec<int> read_;  // The attributes whose values the conditions read. A test for null reads none.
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
