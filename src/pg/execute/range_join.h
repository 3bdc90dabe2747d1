// The executor node of ir::RangeJoin. Its outer child is the probe input, and its inner child the build input.
#pragma once

#include "ir/ranges.h"
#include "pg/execute/custom_node.h"

namespace pg {

// An ir::Inequality without its expressions.
struct OperandSettings {
  ir::Reading reading;
  Oid type;
  bool catches_errors;
};
struct InequalitySettings {
  OperandSettings lesser;
  OperandSettings greater;
  Oid family;
  Oid collation;
  bool is_strict;
};

struct RangeJoinSettings {
  ir::JoinKind kind;
  bool builds_left;
  bool keys_read_params;       // The build rows' keys may change with a Param, although the rows do not.
  InequalitySettings starts;   // The build row's low end is before the probe row's high end.
  InequalitySettings reaches;  // The probe row's low end is before the build row's high end.
};

// The node's `custom_exprs`.
struct RangeJoinExpressions {
  List* ends = NIL;           // The low and the high end of a probe row, and then those of a build row.
  List* hash_clauses = NIL;   // Each has the probe row's operand first.
  List* range_clauses = NIL;  // The conjuncts that the ends come from.
  List* residual = NIL;       // The conjuncts that the search does not decide.

  List* as_list() const { return list_make4(ends, hash_clauses, range_clauses, residual); }
  static RangeJoinExpressions of(const CustomScanState* node) {
    const List* lists = as<CustomScan>(node->ss.ps.plan)->custom_exprs;
    return {nth<List>(lists, 0), nth<List>(lists, 1), nth<List>(lists, 2), nth<List>(lists, 3)};
  }
};

extern const CustomScanMethods range_join_methods;

}  // namespace pg
