// Checks that a tree keeps the rules of the IR, on which every other part relies without looking.
#pragma once

#include "base/hash_map.h"
#include "ir/builder.h"

namespace optimizer {

// Its functions describe the first fault that they find, and return null if there is none.
class TreeChecker {
 public:
  explicit TreeChecker(const Builder& build) : build_(build) {}

  const char* fault_in(Rel tree);

  // Also checks that `after` can stand wherever `before` did.
  const char* fault_in_rewrite(Rel before, Rel after);

 private:
  const char* fault_in(ScalarRef scalar, bool may_be_aggregate);

  const Builder& build_;
  HashMap<const void*, bool> seen_;  // Nodes and scalars never change, so each is checked once.
};

}  // namespace optimizer
