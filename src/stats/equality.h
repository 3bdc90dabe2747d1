// Estimates the selectivity of an equi-join: the fraction of several inputs' cross product in which a column of each
// has the same value.
#pragma once

#include "join_graph/input_set.h"
#include "stats/estimator.h"

namespace optimizer {

// The estimate for one equivalence class. Its members are the columns or expressions that must all be equal.
class EqualityEstimate {
 public:
  explicit EqualityEstimate(Estimator& estimator) : estimator_(&estimator) {}

  // Adds a member. `value` is an expression over `rel`, which is input number `input` of the join.
  void add(std::size_t input, Rel rel, ScalarRef value);

  // The selectivity of equating the members that belong to `inputs`. It is the same for every order of joining them.
  double selectivity(InputSet inputs) const;

  // The fraction of the first member's rows that have a match in the second, as in a semi join. There must be exactly
  // two members.
  double matched_fraction() const;

 private:
  struct Member {
    std::size_t input;
    Rel rel;
    ColumnStats stats;
    bool is_filtered_key = false;  // The input is a filtered scan, and the column is a unique key of its table.
    InputSet parents;              // The inputs whose member this column references by a foreign key.
    // The inputs that are filtered for the same tenant as this one, and that filter in this one's scan.
    InputSet same_tenant;
    const FixedColumn* tenant = nullptr;

    // The column's distribution, which `read_distributions` fills in when it is first needed.
    mutable bool is_read = false;
    mutable const Frequencies* frequencies = nullptr;
    mutable std::optional<Frequencies::Range> range;
    mutable double skew = 1;
    mutable bool has_informative_common_values = false;  // They are skewed, or cover nearly all rows.
  };
  struct Members;
  struct Weights;

  Members present_in(InputSet inputs) const;
  void read_distributions(const Members& members) const;
  std::optional<double> within_tenant(const Members& members, InputSet inputs) const;
  double from_distinct_counts(const Members& members) const;
  double from_common_values(const Members& members, const Weights& weights) const;
  std::optional<double> measured_match_fraction(const Member& key, const Members& others, const Weights& weights,
                                                double expected) const;

  Estimator* estimator_;
  Vec<Member> members_;
};

// The selectivity of `a = b` over the cross product of `left` and `right`.
double equality_selectivity(Estimator& estimator, Rel left, ScalarRef a, Rel right, ScalarRef b);

// The fraction of the rows of `rel` that sort no later by `key` than the last value of `other_key` in `other`. A merge
// join reads no more of them. It is 1 if the statistics do not tell.
double fraction_up_to_last(Estimator& estimator, Rel rel, const SortKey& key, Rel other, ColumnId other_key);

}  // namespace optimizer
