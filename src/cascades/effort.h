// Keeps the search for alternatives in proportion to what they could save.
//
// A frugal search plans each group without the optional rules first. It then fires them for as long as that takes no
// more than a tenth of the time that the group's best plan would. The work is counted, not timed, so plans repeat.
#pragma once

#include "base/hash_map.h"
#include "cascades/memo.h"

namespace optimizer::cascades {

class Effort {
 public:
  // With no `optional` rules, nothing is ever withheld.
  explicit Effort(RuleMask optional) : optional_(optional) {}

  // Makes the expression look as if it had had them.
  void withhold_optional_rules(Expression& expression);

  // An expression of the group that may now have them, if a plan that costs `stake` is worth more than `tasks_spent`.
  Expression* release(const Group& group, double stake, std::size_t tasks_spent);

 private:
  RuleMask optional_;
  HashMap<const Expression*, RuleMask> withheld_;
};

}  // namespace optimizer::cascades
