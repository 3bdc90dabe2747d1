// Finds, among the columns of a grouped view, the partial results from which a query's aggregates are rolled up.
//
// A row of the view stands for many rows of its tables, which agree on the view's keys. A join with further tables
// repeats that row as often as it would have repeated each of the original rows, so sums and counts still add up.
#pragma once

#include "algebra/roll_up.h"
#include "views/view_columns.h"

namespace optimizer::views {

class StoredAggregates {
 public:
  // `premises` are the query's.
  StoredAggregates(Builder& build, ViewColumns& columns, const Premises& premises, Compensations& compensations)
      : build_(build), columns_(columns), premises_(premises), compensations_(compensations) {}

  // Adds a call of the query to the roll-up. Returns false if the view does not store enough to compute the call.
  bool add_to(RollUp& roll_up, const Item& call);

  // Whether some call is computed from the view's keys, and so assumes that each row of the view is a non-empty group.
  bool reads_keys() const { return reads_keys_; }

 private:
  bool add_over_keys(RollUp& roll_up, const Item& call);
  std::optional<RollUp::Partial> partial_for(const Measure& wanted, ScalarRef call);
  std::optional<RollUp::Partial> key_times_count(const Measure& wanted);
  std::optional<RollUp::Partial> find(const Measure& wanted, const Type* type = nullptr);
  ScalarRef find_exactly(const Measure& wanted, const Type* type);

  Builder& build_;
  ViewColumns& columns_;
  const Premises& premises_;
  Compensations& compensations_;
  bool reads_keys_ = false;
};

}  // namespace optimizer::views
