// Converts scalars to server expressions for the scan of one table. The table's columns become Vars of relation 1.
// Outer columns and subquery results become Params, which are collected in the public members.
#pragma once

#include "pg/access/table_access.h"

namespace pg {

class ScanExpressions {
 public:
  ScanExpressions(Statement& statement, Span<ir::Attribute> attributes)
      : statement_(statement), attributes_(attributes) {}

  Vec<ParamUse> outer_params;
  Vec<Param*> all_params;

  Node* operator()(ScalarRef scalar) {
    return ServerCatalog::to_node(scalar, [&](ScalarRef leaf) { return convert_leaf(leaf); });
  }

 private:
  Node* convert_leaf(ScalarRef leaf);

  Statement& statement_;
  Span<ir::Attribute> attributes_;
};

}  // namespace pg
