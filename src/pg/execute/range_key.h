// What a range join computes from each row of an input in order to find its matches.
#pragma once

#include "pg/execute/range_order.h"

namespace pg {

struct RangeKey {
  // The hash code of a row with a null equality key, which matches nothing. No other row has it.
  static constexpr uint32 unmatchable = 0;

  RangeEnd low;
  RangeEnd high;
  uint32 hash;      // Of the equality keys.
  bool has_failed;  // An end raised an error, and counts as open. Only the condition itself can decide such a row.
};

// Computes the keys of one input's rows.
class RangeKeyReader {
 public:
  // `low` and `high` are the inequalities in which this input's ends are the lesser and the greater operand.
  void init(CustomScanState* join, bool is_build, RangeOrder* low, RangeOrder* high);

  // The key is valid until the next call, and for as long as the row is.
  RangeKey read(TupleTableSlot* row);

 private:
  struct End {
    ExprState* expression;
    bool catches_errors;
    RangeOrder* order;
  };
  struct HashedKey {
    ExprState* expression;
    FmgrInfo function;
    Oid collation;
  };

  uint32 hash();
  // Nothing if an error was caught.
  std::optional<NullableDatum> evaluate(const End& end);

  ExprContext* context_;
  End low_;
  End high_;  // It has no expression if that is the low end's.
  HashedKey* hashed_;
  int hashed_count_;
};

}  // namespace pg
