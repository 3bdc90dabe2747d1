// The ends of the ranges of a range join, and how they compare.
#pragma once

#include "pg/execute/range_join.h"

extern "C" {
#include "utils/sortsupport.h"
#include "utils/typcache.h"
}

namespace pg {

// One operand of an inequality, for one row.
struct RangeEnd {
  enum Kind : std::uint8_t {
    open,  // Satisfies the inequality, whatever the other operand is.
    finite,
    absent,  // Satisfies it only if the other operand is open.
  };
  Kind kind;
  Datum value = 0;
  Datum abbreviation = 0;  // Decides most comparisons, if the type has abbreviated keys.
};

// Compares the operands of one inequality. Integers, floats and times become 64-bit integers of the same order. Other
// types are compared by their abbreviated keys, as in a sort, and then by their operator family's functions.
class RangeOrder {
 public:
  enum Operand : std::uint8_t { lesser, greater };

  void init(const InequalitySettings& settings, const Node* lesser_operand, const Node* greater_operand);

  // The end that an operand's value stands for. It may point into that value, or into the current memory context.
  RangeEnd read(Operand operand, Datum value, bool is_null);
  // Copies an end into the current memory context.
  RangeEnd copy(Operand operand, RangeEnd end) const;
  // The bytes that such a copy allocates.
  Size size_of(Operand operand, RangeEnd end) const;

  bool holds(RangeEnd low, RangeEnd high) {
    if (low.kind != RangeEnd::finite || high.kind != RangeEnd::finite)
      return low.kind == RangeEnd::open || high.kind == RangeEnd::open;
    return compare(&across_, low, high) < (settings_.is_strict ? 0 : 1);
  }
  // Compares two lesser operands. The inequality holds for the smaller one whenever it does for the other.
  int compare_lesser(RangeEnd a, RangeEnd b) {
    if (a.kind != RangeEnd::finite || b.kind != RangeEnd::finite) return a.kind - b.kind;
    return compare(&sides_[lesser].among, a, b);
  }
  // Compares two greater operands. The inequality holds for the larger one whenever it does for the other.
  int compare_greater(RangeEnd a, RangeEnd b) {
    if (a.kind != RangeEnd::finite || b.kind != RangeEnd::finite) return b.kind - a.kind;
    return compare(&sides_[greater].among, a, b);
  }

  // How a sort puts the values of finite lesser operands in the order of `compare_lesser`.
  struct SortOrder {
    Oid type;
    Oid less;
    Oid collation;
  };
  SortOrder sort_order() const;

 private:
  using Conversion = int64 (*)(Datum);
  struct Side {
    ir::Reading reading;
    TypeCacheEntry* range_type;  // Null unless the operand is a range.
    Conversion to_integer;       // Null if the family's functions compare the values.
    Oid stored_type;
    int16 length;
    bool is_by_value;
    FmgrInfo among;  // Compares two values of this side.
  };

  int compare(FmgrInfo* function, const RangeEnd& a, const RangeEnd& b) {
    if (sides_[lesser].to_integer != nullptr) {
      const auto first = static_cast<int64>(a.value);
      const auto second = static_cast<int64>(b.value);
      return static_cast<int>(first > second) - static_cast<int>(first < second);
    }
    const int order = abbreviates() ? support_.comparator(a.abbreviation, b.abbreviation, &support_) : 0;
    return order != 0 ? order : DatumGetInt32(FunctionCall2Coll(function, settings_.collation, a.value, b.value));
  }
  bool abbreviates() const { return support_.abbrev_converter != nullptr && !support_.ssup_reverse; }

  InequalitySettings settings_;
  Side sides_[2];
  FmgrInfo across_;          // Compares a lesser operand with a greater one.
  SortSupportData support_;  // Makes the abbreviated keys of both operands, which must have one type.
};

}  // namespace pg
