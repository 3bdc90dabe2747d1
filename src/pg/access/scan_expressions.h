// Writes scalars over one table, which is relation 1. Other columns become Params.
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
    return ServerCatalog::to_node(scalar, [&](ScalarRef leaf) { return special(leaf); });
  }

 private:
  Node* special(ScalarRef leaf);

  Statement& statement_;
  Span<ir::Attribute> attributes_;
};

}  // namespace pg
