// Runs a scan's conditions on stored values and sampled rows while planning.
#pragma once

#include "pg/catalog/statement.h"

extern "C" {
#include "executor/executor.h"
}

namespace pg {

// Whether the predicate may meet rows that the query would never have shown it. It cannot fail or have effects, runs
// none of the user's functions unless they are leakproof, needs no parameter, and is cheap.
bool is_safe_to_test(ScalarRef predicate, Span<ir::Attribute> attributes);

// Like all else in a run it has no destructor. What it holds goes with the planner's memory.
class RowTest {
 public:
  RowTest(Statement& statement, ScalarRef predicate, Span<ir::Attribute> attributes);

  bool passes(TupleTableSlot* row) const;

 private:
  ExprState* condition_;
  ExprContext* context_;
};

// Gives values of one type the positions that ir::Value describes.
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
