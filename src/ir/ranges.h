// Join conditions that limit the values of one input from both sides by those of the other.
//
// All such conditions come down to two inequalities that point opposite ways. Each input has a low and a high end,
// which are the same for a point:
//
//   a.x BETWEEN b.lo AND b.hi    a.x <= b.hi                and  b.lo <= a.x
//   a.r && b.r                   lower(a.r) <= upper(b.r)   and  lower(b.r) <= upper(a.r)
//   abs(a.x - b.x) <= 5          a.x <= b.x + 5             and  b.x - 5 <= a.x
#pragma once

#include "ir/builder.h"

namespace optimizer {

// How an operand's value takes part in an inequality. An open end satisfies it, whatever the other operand is.
enum class Reading : std::uint8_t {
  value,          // As it is. A null satisfies nothing.
  value_or_open,  // A null is an open end, as `hi` is in `hi IS NULL OR x < hi`.
  range,          // The lower bound of a range for the lesser operand, and the upper bound for the greater one.
  range_or_open,  // The same, but an empty range has two open ends, as every range contains it.
};

// Whether evaluating an operand may raise an error.
enum class Failure : std::uint8_t {
  never,
  catchable,  // Only in built-in functions that hold no resources, so execution can go on without a rollback.
  fatal,
};

// `lesser < greater` or `lesser <= greater`, in the order of a B-tree operator family.
struct Inequality {
  struct Operand {
    ScalarRef value;
    Reading reading;
    ObjectId type;  // The type that the family compares: for a range, that of its bounds.
    Failure failure;
  };

  Operand lesser;
  Operand greater;
  ObjectId family;
  ObjectId collation;
  bool is_strict;
  ScalarRef source;  // The predicate that implies it.
  bool is_exact;     // It implies that predicate too.
};

// The values of a call of generate_series, and the column that holds them.
struct Series {
  ScalarRef call;
  ColumnId column;
};

// The only value of a series whose range may hold a given point.
struct Bucket {
  ScalarRef key;  // An expression over the point. It is null if there is no such value.
  bool is_exact;  // That value's range does hold the point.
};

// What the server knows of inequalities and series.
class RangeAnalyzer {
 public:
  enum class End : std::uint8_t { lowest, highest };

  // Inequalities that hold whenever the predicate is true.
  virtual Span<Inequality> implied_by(Builder& build, ScalarRef predicate) = 0;

  // Whether the scalar is a call of generate_series over integers or times, with a constant step that ascends.
  virtual bool is_series(ScalarRef call) = 0;
  // A value that may replace one operand of `test`, which is an expression over the series' column: the lowest that the
  // lesser operand can be, or the highest that the greater one can. Null if none is known.
  virtual ScalarRef extreme(Builder& build, const Series& series, const Inequality& test, End end) = 0;
  // For `s <= x` and `x < s + width`, where `s` is the series' column. Nothing unless the steps are of equal length,
  // and the ranges do not overlap.
  virtual std::optional<Bucket> bucket(Builder& build, const Series& series, const Inequality& from,
                                       const Inequality& to) = 0;

 protected:
  ~RangeAnalyzer() = default;
};

inline Span<Inequality> inequalities_of(Builder& build, ScalarRef predicate) {
  return build.catalog().ranges().implied_by(build, predicate);
}

// Two opposite inequalities between the inputs of a join, which are numbered 0 and 1.
struct RangeCondition {
  std::array<Inequality, 2> limits;  // By the input that the lesser operand reads.

  const Inequality::Operand& low(std::size_t input) const { return limits[input].lesser; }
  const Inequality::Operand& high(std::size_t input) const { return limits[1 - input].greater; }
  // Whether the input has a single value in place of a range.
  bool is_point(std::size_t input) const;

  // The conjuncts that the inequalities come from.
  Vec<ScalarRef> sources() const;
  // Whether the conjunct is true for each pair of rows that satisfies the inequalities.
  bool decides(ScalarRef conjunct) const;
};

// Finds a RangeCondition among a join's conjuncts, whose operands may be evaluated for every row of their inputs.
std::optional<RangeCondition> find_range_condition(Builder& build, Span<ScalarRef> on, const ColumnSet& left,
                                                   const ColumnSet& right);

}  // namespace optimizer
