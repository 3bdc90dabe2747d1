// One end of a range, such as `x >= v`. Each step turns an end for f(x) into the end for x that follows from it.
//
// The value is a `numeric` while x is any kind of number, a `timestamp` while x is a date or a timestamp, and a
// `timestamptz` while x is one. No step overflows: a value that is not known while planning is tested when it is, and
// the range is left open at this end if the value is too large.
#pragma once

#include "pg/catalog/calculator.h"

namespace pg {

// A step that returns false has met a value that it cannot move, and leaves the end unusable.
class RangeEnd {
 public:
  RangeEnd(const Calculator& calculator, ir::Comparison comparison, ir::Preimage::Precision precision);

  // Sets the value that an operand of the given type is compared with.
  bool start_at(ScalarRef value, Oid operand);
  // The end as a comparison of the column, which is x. Null if there is none.
  ScalarRef test_of(ScalarRef column);

  bool is_exact() const { return is_exact_; }
  bool is_rough() const { return is_rough_; }

  // For f(x) = x + amount, or x - amount.
  void undo_addition(ScalarRef amount, bool subtracts);
  // For an f(x) that is at most `distance` from x.
  void widen(ScalarRef distance);

  // Steps for numbers. The factors and divisors are positive.
  bool undo_conversion_to_float();
  bool undo_rounding_error();
  bool undo_multiplication(ScalarRef factor);
  bool undo_division(ScalarRef divisor);
  void undo_integer_division(ScalarRef divisor);
  void undo_floor_or_ceiling(bool is_floor);
  void undo_round();
  void undo_trunc();

  // Steps for times. A null `zone` is the session's.
  void undo_date_trunc(const char* unit, Interval length);
  void undo_rounding_down(ScalarRef length);  // For an f(x) from `x - length` to x.
  void undo_added_months(int months);
  void undo_zone_conversion(ScalarRef zone);

  // Steps between numbers and times. `time` is the type of x.
  void undo_to_timestamp();
  bool undo_epoch(Oid time);
  bool undo_year();
  // For `x - other` or, if `is_reversed`, `other - x`.
  bool undo_time_difference(ScalarRef other, bool is_reversed);

 private:
  ScalarRef value_as(Oid type) const;
  bool require_between(ScalarRef value, ScalarRef least, ScalarRef most);
  bool require_magnitude(const char* most);
  bool require_usual_time(ScalarRef time);
  void move_outward(ScalarRef distance);
  void round_for_integers();
  void close_for_integers();
  void widen_where_cut_towards_zero(ScalarRef distance);
  bool is_midnight() const;

  const Calculator& calculator_;
  ScalarRef value_ = nullptr;
  bool is_lower_;
  bool is_strict_;
  bool is_rough_;
  bool is_exact_ = true;
  Vec<ScalarRef> too_large_;  // Tests that must all fail, in this order, before the value can be computed.
};

}  // namespace pg
