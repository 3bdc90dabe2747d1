// The share of the combinations of several inputs' rows in which a column of each has the same value.
#pragma once

#include "join_graph/input_set.h"
#include "stats/estimator.h"

namespace optimizer {

class EqualityEstimate {
 public:
  explicit EqualityEstimate(Estimator& estimator) : estimator_(&estimator) {}

  // `value` is an expression over `rel`, which is input number `input`.
  void add(std::size_t input, Rel rel, ScalarRef value);

  // For the members that these inputs hold. It depends on nothing else, so every order of joining them agrees.
  double selectivity(InputSet inputs) const;

  // For two members: the share of the first one's rows that have any match in the second.
  double matched_fraction() const;

 private:
  struct Member {
    std::size_t input;
    Rel rel;
    ColumnStats stats;
    const Frequencies* frequencies = nullptr;
    std::optional<Frequencies::Range> range;
    double skew = 1;
    bool has_informative_common_values = false;  // Its common values say more than their number does.
    bool is_filtered_key = false;                // A scan with a filter, in which the column is unique.
    InputSet parents;                            // The members that a foreign key on this one refers to.
  };
  struct Members;
  struct Weights;

  Members present_in(InputSet inputs) const;
  double from_distinct_counts(const Members& members) const;
  double from_common_values(const Members& members, const Weights& weights) const;
  std::optional<double> measured_match_fraction(const Member& key, const Members& others, const Weights& weights,
                                                double expected) const;

  Estimator* estimator_;
  Vec<Member> members_;
};

// Of `a = b`, over the product of two relations.
double equality_selectivity(Estimator& estimator, Rel left, ScalarRef a, Rel right, ScalarRef b);

}  // namespace optimizer
