// Estimates the rows of the join of any set of a join graph's inputs.
//
// The estimate is a product of factors, each of which depends only on which inputs are in the set. So it is the same
// for every order of joining them, and for every order in which rules fired.
#pragma once

#include "join_graph/join_graph.h"
#include "stats/equality.h"

namespace optimizer {

class JoinEstimate {
 public:
  JoinEstimate(const JoinGraph& graph, Estimator& estimator);

  double rows(InputSet set) const;
  // The selectivity of the graph's predicate with this index.
  double predicate_selectivity(std::size_t predicate) const { return predicate_factors_[predicate]; }

 private:
  // Two inputs that are joined on several columns. The product of those equalities' selectivities is too low, as a
  // table has no more combinations of values than rows. `correction` is the factor that makes up for that.
  struct CompositeKey {
    std::size_t input;
    std::size_t partner;
    ColumnSet columns;
    double correction;
  };

  double dependent_factor(const JoinGraph::Vertex& vertex, InputSet needs);
  double predicate_factor(const JoinGraph::Predicate& predicate);
  void correct_range_joins();
  void find_composite_keys(std::size_t input);
  double equality_factor(std::size_t equivalence, InputSet set) const;
  void apply_row_hints();

  const JoinGraph& graph_;
  Estimator& estimator_;
  Vec<double> input_factors_;
  Vec<double> predicate_factors_;
  Vec<std::size_t> computed_keys_;  // The predicates that equate expressions over two inputs.
  Vec<EqualityEstimate> equivalences_;
  mutable HashMap<std::pair<std::size_t, InputSet>, double> equality_factors_;
  Vec<CompositeKey> composite_keys_;
  Vec<std::pair<InputSet, double>> hinted_factors_;  // Each holds for the sets that contain its set.
};

}  // namespace optimizer
