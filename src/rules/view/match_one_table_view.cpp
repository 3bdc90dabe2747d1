//   Aggregate[sum(x) by a](Filter[b = 1](T))  =>  Aggregate[sum(s) by a](Filter[b = 1](V))
// where V is `s := sum(x) by a, b` of T. The query may join T with further tables.
#include "rules/view/view_rule.h"

namespace optimizer {
namespace {

const Register<ViewRule<views::RuleSet::one_table>> match_one_table_view_rule(
    {"MatchOneTableView", "view", RuleKind::exploration,
     "Reads a materialized view of one table in place of that table.", Need::optional, view_priority});

}  // namespace
}  // namespace optimizer
