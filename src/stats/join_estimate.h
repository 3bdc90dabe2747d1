// The rows of any set of a join graph's inputs.
//
// The estimate is a product of factors, each of which depends only on which inputs are in the set. So it is the same
// for every order of joining them, and for every order in which rules fired.
#pragma once

#include "graph/join_graph.h"
#include "stats/estimator.h"

namespace optimizer {

class JoinEstimate {
 public:
  JoinEstimate(const JoinGraph& graph, Estimator& estimator);

  double rows(InputSet set) const;

 private:
  // An input's part in a class of equal columns.
  struct Member {
    std::size_t input;
    double distinct;
    double domain;
    double not_null;
  };

  // The columns of a key are not independent: there are only as many combinations as rows.
  struct CompositeKey {
    std::size_t input;
    std::size_t partner;
    ColumnSet columns;
    double correction;
  };

  double dependent_factor(const JoinGraph::Vertex& vertex, InputSet needs);
  double predicate_factor(const JoinGraph::Predicate& predicate);
  void find_composite_keys(std::size_t input);
  static double equality_factor(Span<Member> members, InputSet set);

  const JoinGraph& graph_;
  Estimator& estimator_;
  Vec<double> input_factors_;
  Vec<double> predicate_factors_;
  Vec<Vec<Member>> equivalences_;
  Vec<CompositeKey> composite_keys_;
};

}  // namespace optimizer
