// What connects two sets of a join graph's inputs, summed up as the numbers that a join's cost depends on.
#pragma once

#include "join_order/lookup.h"
#include "physical/join_operator.h"
#include "stats/join_estimate.h"

namespace optimizer {

// A join's condition. Each cost is that of one evaluation.
struct Link {
  double keys = 0;  // The number of hashable equalities.
  double whole_cost = 0;
  double left_keys_cost = 0;
  double right_keys_cost = 0;
  bool has_residual = false;  // Whether there are other conjuncts.
  double residual_cost = 0;
  double residual_selectivity = 1;  // Known only for an inner join.

  // The same condition with the inputs swapped.
  Link commuted() const;
};

// One input of the graph as the right side of a join, under the predicates that a set of other inputs binds.
struct BoundInput {
  // Where the value of a parameter can come from: one of the equal columns of the other inputs.
  struct Source {
    std::size_t input;
    double distinct;
  };
  struct PlanCost {
    Required required;
    double cost;
  };

  std::uint64_t edges;  // Which of the input's predicates are bound.
  ScalarRef on;
  bool is_unique;  // Each left row provably matches at most one of its rows.

  // The input as a correlated one: a lateral subquery as it stands, or an index look-up. Null if no index helps.
  Rel correlated = nullptr;
  JoinSide side{};
  Link residual{};                // What the join must still test.
  Vec<Vec<Source>> parameters{};  // For each column that it reads from the left side.
  bool can_hash_parameters = true;
  bool finds_neighbours = false;
  Vec<PlanCost> plan_costs{};  // The requirements that it has been planned for.
};

class JoinLinks {
 public:
  JoinLinks(const JoinGraph& graph, const JoinEstimate& estimate, Estimator& estimator);

  // For a join with `right` on the right. If that set is dependent, this is its first vertex's own condition.
  Link between(InputSet left, InputSet right) const;
  ScalarRef condition(InputSet left, InputSet right) const;

  // The selectivity of the hashable equalities in a dependent vertex's own condition.
  double key_selectivity(std::size_t input);

  // `left` is either a set that the input may be joined to, or a semi join's right side that drives its left.
  BoundInput& bind(InputSet left, std::size_t input);

 private:
  // A predicate that is a hashable equality, by the inputs that each operand reads.
  struct Operands {
    InputSet first;
    InputSet second;
  };

  std::uint64_t bound_edges(InputSet left, std::size_t input) const;
  void describe_correlated(BoundInput& bound, ScalarRef residual, InputSet left);
  Link link_of(ScalarRef on, const ColumnSet& right) const;

  const JoinGraph& graph_;
  const JoinEstimate& estimate_;
  Estimator& estimator_;
  ColumnSet all_columns_;
  Vec<Link> own_links_;                           // By input.
  Vec<std::optional<double>> key_selectivities_;  // By input.
  Vec<Vec<BoundInput*>> bound_inputs_;            // By input.
  Vec<double> equality_costs_;                    // By equivalence class.
  Vec<Operands> operands_;                        // By predicate. Empty unless it is a hashable equality.
};

}  // namespace optimizer
