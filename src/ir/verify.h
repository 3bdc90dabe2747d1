// Checks the invariants of the IR, which all other code assumes.
#pragma once

#include "base/hash_map.h"
#include "ir/builder.h"

namespace optimizer {

// Each check returns a description of the first fault that it finds, or null if there is none.
class TreeChecker {
 public:
  explicit TreeChecker(const Builder& build) : build_(build) {}

  const char* fault_in(Rel tree);

  // Checks `after`, and also that it can replace `before` in any context.
  const char* fault_in_rewrite(Rel before, Rel after);

 private:
  const char* fault_in(ScalarRef scalar, bool may_be_aggregate);

  const Builder& build_;
  HashMap<const void*, bool> seen_;  // Nodes and scalars never change, so each is checked once.
};

}  // namespace optimizer
