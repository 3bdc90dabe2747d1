// The JoinShape of a join between two sets of a graph's inputs, from which the join operators price it without a tree.
#pragma once

#include "join_order/join_links.h"

namespace optimizer {

class JoinOfSets final : public JoinShape {
 public:
  // The caller fills in JoinShape's data members, and may change `requirement` between calls. If `bound` is given, the
  // right side is its correlated form.
  JoinOfSets(CostModel& model, const JoinGraph& graph, JoinLinks& links, InputSet left_set, InputSet right_set,
             const Link& link, BoundInput* bound = nullptr);

  // The requirement needs no restating: a streaming plan takes its order from its leftmost input.
  std::optional<Required> passed_to_left() override { return required; }
  Price evaluate(Part part, double calls) override;
  Price evaluate(Span<ScalarRef> conjuncts, double calls) override;
  double key_matches() override;
  bool has_computed_key() override { return link_.left_keys_cost + link_.right_keys_cost > 0; }
  bool is_right_unique() override;
  std::optional<double> distinct_parameters() override;
  bool finds_neighbours() override { return bound->finds_neighbours; }
  const MergeKeys* merge_keys() override;
  bool may_come_sorted() override;
  const RangeKeys* range_keys() override;

  Required requirement;
  BoundInput* const bound;

 private:
  const JoinGraph& graph_;
  JoinLinks& links_;
  InputSet left_set_;
  InputSet right_set_;
  const Link& link_;
  std::optional<double> distinct_parameters_;
  const MergeKeys* merge_keys_ = nullptr;
  std::optional<const RangeKeys*> range_keys_;
};

}  // namespace optimizer
