// Computes a block's aggregates from the finer groups of a view.
//
// A group of the view stands for many rows, which agree on its keys. Joining further tables repeats the group as often
// as it would have repeated each row, so sums and counts still add up.
#pragma once

#include "views/view_columns.h"

namespace optimizer::views {

class RollUp {
 public:
  // `premises` are the block's.
  RollUp(Builder& build, Algebra& algebra, ViewColumns& columns, const Premises& premises, Compensations& compensations)
      : build_(build), algebra_(algebra), columns_(columns), premises_(premises), compensations_(compensations) {}

  // The call's value, in terms of `calls()`. Null if it cannot be had.
  ScalarRef value_of(ScalarRef call);

  const Vec<Item>& calls() const { return calls_; }

  // Whether some call takes each group of the view as proof of a row.
  bool reads_keys() const { return reads_keys_; }

 private:
  // A stored aggregate, and the part of the FILTER that is left to test.
  struct Partial {
    ScalarRef value;
    ScalarRef filter;
  };

  ScalarRef from_keys(ScalarRef call);
  ScalarRef count(const Measure& wanted);
  ScalarRef sum(const Measure& wanted, ScalarRef call);
  std::optional<Partial> find(const Measure& wanted, const Type* type = nullptr);
  ScalarRef find_exactly(const Measure& wanted, const Type* type);
  ScalarRef add_call(ScalarRef call, ScalarRef filter);

  Builder& build_;
  Algebra& algebra_;
  ViewColumns& columns_;
  const Premises& premises_;
  Compensations& compensations_;
  Vec<Item> calls_;
  bool reads_keys_ = false;
};

}  // namespace optimizer::views
