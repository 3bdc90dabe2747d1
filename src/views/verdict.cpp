#include "views/verdict.h"

namespace optimizer::views {

const char* describe(Refusal refusal) {
  switch (refusal) {
    case Refusal::other_tables: return "the query has no part that it could replace";
    case Refusal::finished_groups: return "its HAVING drops groups that the query needs";
    case Refusal::grouped: return "it is grouped, and the query needs single rows";
    case Refusal::lossy_join: return "it joins a further table, which may lose or repeat rows";
    case Refusal::other_outer_join: return "its outer joins differ from the query's";
    case Refusal::missing_rows: return "it lacks rows that the query needs";
    case Refusal::policies: return "the row security policies cannot be tested on its rows";
    case Refusal::missing_column: return "it lacks a column that the query needs";
    case Refusal::missing_aggregate: return "an aggregate of the query cannot be computed from it";
    case Refusal::crowded_out: return "smaller views were tried first";
    case Refusal::unavailable: return "it is not available";
    case Refusal::costlier: return "another plan is cheaper";
  }
  return "";
}

const char* describe(RuleSet rule_set) {
  constexpr const char* names[] = {"one table", "several tables", "view delta"};
  return names[static_cast<int>(rule_set)];
}

}  // namespace optimizer::views
