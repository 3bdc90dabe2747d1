// The outcome of matching a view with a block, as reported to users: how the view answers the block, or why it does
// not.
#pragma once

#include <cstdint>

namespace optimizer::views {

// Which rule matches a view: MatchOneTableView, MatchJoinView, or MatchViewDelta if the view has extra joins.
enum class RuleSet : std::uint8_t { one_table, several_tables, extra_tables };

// Why a view is not used, in the order of how far matching got. Of all of a view's refusals in one statement, the last
// in this order is reported.
enum class Refusal : std::uint8_t {
  other_tables,
  finished_groups,
  grouped,
  lossy_join,
  other_outer_join,
  missing_rows,
  policies,
  missing_column,
  missing_aggregate,
  crowded_out,
  unavailable,
  costlier,
};

const char* describe(Refusal refusal);
const char* describe(RuleSet rule_set);

// The operations that turn a view's rows into the block's.
struct Compensations {
  enum Bit : std::uint16_t {
    filter = 1 << 0,
    equivalent_column = 1 << 1,
    range = 1 << 2,
    expression = 1 << 3,
    further_join = 1 << 4,
    inner_join = 1 << 5,
    roll_up = 1 << 6,
    average = 1 << 7,
    distinct_aggregate = 1 << 8,
    union_with_tables = 1 << 9,
    policy = 1 << 10,
    coarser_time = 1 << 11,
    ragged_ends = 1 << 12,
  };
  static constexpr const char* names[] = {
      "filter",  "equivalent column",  "range", "expression", "further join", "inner join", "roll-up",
      "average", "distinct aggregate", "union", "policy",     "coarser time", "ragged ends"};
  std::uint16_t bits = 0;

  void add(Bit bit) { bits |= bit; }
};

}  // namespace optimizer::views
