// Chooses the order of each multi-join, for each requirement that the search has of it. Start reading here.
//
// A multi-join is enumerated once, by a strategy that suits its size, and its JoinTable is kept for the whole run. A
// requirement for an order, or for the first rows only, then costs one more pass over that table.
#pragma once

#include "base/hash_map.h"
#include "physical/cost_model.h"

namespace optimizer {

class JoinOrders {
 public:
  JoinOrders(CostModel& model, Subplanner& subplanner) : model_(model), subplanner_(subplanner) {}

  struct Order {
    Rel tree = nullptr;  // Null while the join is still being enumerated.
    // The join is small, and the tree is only the starting point for the memo's reordering rules.
    bool is_seed = false;
  };

  // The best order in which to compute all the join's rows with this distribution.
  Order best_order(Rel multi_join, Distribution distribution);

  // A join order that meets the requirement by keeping one input's sort order, or by returning the first rows early.
  // Null if that does not beat computing all rows, or the requirement has been asked for before. `best_order` must have
  // been called.
  Rel streaming_order(Rel multi_join, const Required& required);

  // Has each multi-join enumerated again, as the costs of its inputs may have fallen.
  void forget_orders() { joins_.clear(); }

 private:
  struct Enumeration;

  void enumerate(Enumeration& join);

  CostModel& model_;
  Subplanner& subplanner_;
  HashMap<Rel, Enumeration*> joins_;
};

}  // namespace optimizer
