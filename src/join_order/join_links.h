// Summarises the predicates between two sets of a join graph's inputs as the numbers that a join's cost depends on.
#pragma once

#include "join_order/lookup.h"
#include "physical/join_operator.h"
#include "stats/join_estimate.h"

namespace optimizer {

// The summary of a join's condition. Each cost is that of one evaluation, of the JoinShape::Part with the same name.
struct Link {
  double keys = 0;  // The number of hashable equalities.
  double whole_cost = 0;
  double left_keys_cost = 0;
  double right_keys_cost = 0;
  bool has_residual = false;  // Whether there are other conjuncts.
  double residual_cost = 0;
  double residual_selectivity = 1;  // Known only for an inner join.
  std::size_t inequalities = 0;     // How many the other conjuncts imply. A range join needs two.

  // The same condition with the inputs swapped.
  Link commuted() const;
};

// One input of the graph as the right side of a join. A predicate on it is bound if the left side supplies all the
// other columns that the predicate reads.
struct BoundInput {
  // A column that can supply a parameter's value: its input, and its distinct count. Equal columns are alternatives.
  struct Source {
    std::size_t input;
    double distinct;
  };
  struct PlanCost {
    Required required;
    double cost;
  };

  std::uint64_t edges;  // A bit for each bound predicate or equivalence class.
  ScalarRef on;
  bool is_unique;  // Each left row provably matches at most one of its rows.

  // The input in a form that runs for each left row: a lateral subquery as it stands, or an index look-up. Null if it
  // is not lateral and no index helps. The members below describe this form.
  Rel correlated = nullptr;
  JoinSide side{};
  Link residual{};                // What the join must still test.
  Vec<Vec<Source>> parameters{};  // The sources of each column that it reads from the left side.
  bool can_hash_parameters = true;
  bool finds_neighbours = false;  // See Estimator::finds_neighbours.
  Vec<PlanCost> plan_costs{};     // Its cost under each requirement that it has been planned for.
};

class JoinLinks {
 public:
  JoinLinks(const JoinGraph& graph, const JoinEstimate& estimate, Estimator& estimator);

  // The summary of the condition that joins `left` with `right`. If `right` is the right side of an outer, semi or anti
  // join, that is the join's own condition.
  Link between(InputSet left, InputSet right) const;
  // The same condition as an expression.
  ScalarRef condition(InputSet left, InputSet right) const;

  // The selectivity of the hashable equalities in a dependent vertex's own condition.
  double key_selectivity(std::size_t input);

  // Describes `input` under the predicates that `left` binds. `left` is a set that the input may be joined to, or else
  // the right side of a semi join whose distinct keys are looked up in the input.
  BoundInput& bind(InputSet left, std::size_t input);

 private:
  // The inputs that each operand of a hashable equality reads.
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
