// Finds the range of an indexed column that follows from a test of a function of that column.
#pragma once

#include "algebra/prover.h"
#include "base/function_ref.h"

namespace optimizer {

// A comparison or an IN list, with one operand that reads the scan's columns and one that does not.
struct TestOfRow {
  ScalarRef operand;
  Comparison comparison;  // With `operand` on the left.
  ScalarRef value;        // For an IN list, the array.
  bool in_list;
};
std::optional<TestOfRow> as_test_of_row(const Scan& scan, ScalarRef predicate);

// Empty if no range is known, or no index could use it. An IN list gives an OR of ranges.
std::optional<Preimage> range_of_column(Builder& build, const Scan& scan, const TestOfRow& test,
                                        Preimage::Precision precision);

// Replaces each test under the predicate's ANDs and ORs, where false and null mean the same. A test stays as it is if
// the AND around it already has all the conjuncts of its replacement.
ScalarRef map_tests(Builder& build, ScalarRef predicate, FunctionRef<ScalarRef(ScalarRef)> map);

}  // namespace optimizer
