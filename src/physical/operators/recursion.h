// WITH RECURSIVE: runs its first input once, and then its second on the rows of the previous round, until a round
// returns no rows.
#pragma once

#include "physical/operator.h"

namespace optimizer {

class Recursion final : public Direct<Recursion, RecursiveUnion> {
 public:
  using Direct::Direct;

  bool delivers(const Costing& costing) const override { return costing.required.is_plain(); }
  Vec<InputUse> requirements(const Costing& costing) const override {
    Required first = costing.required.all_rows();
    first.may_stop_early = costing.required.may_stop();
    Required round = first;
    round.loops = round_loops(costing.required.loops * logical.cte->rounds);
    return {{first}, {round, InputUse::repeated, logical.cte->rounds}};
  }
  Price cost(Costing& costing) const override { return streaming(costing.rows() * costing.costs().cpu_tuple); }
};

}  // namespace optimizer
