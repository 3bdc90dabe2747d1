// The shape of a join between two sets of a graph's inputs, for the join operators to price. No tree is built for it.
#pragma once

#include "join_order/join_links.h"

namespace optimizer {

class JoinOfSets final : public JoinShape {
 public:
  // The caller fills in JoinShape's numbers, and may change `requirement` between questions. With `bound`, the right
  // side is that correlated input.
  JoinOfSets(CostModel& model, const JoinGraph& graph, JoinLinks& links, InputSet left_set, InputSet right_set,
             const Link& link, BoundInput* bound = nullptr);

  // A stream's order always comes from the input that leads it, which is on the left.
  std::optional<Required> passed_to_left() override { return required; }
  Price evaluate(Part part, double calls) override;
  Price evaluate(Span<ScalarRef> conjuncts, double calls) override;
  double key_matches() override;
  bool is_right_unique() override;
  std::optional<double> distinct_parameters() override;
  bool finds_neighbours() override { return bound->finds_neighbours; }
  const MergeKeys* merge_keys() override;
  bool may_come_sorted() override;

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
};

}  // namespace optimizer
