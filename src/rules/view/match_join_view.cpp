//   Join(Join(A, C), B)  =>  Join(V, C)    where V joins A and B
// The order in which either joins its tables does not matter, only that the query's predicates imply the view's.
#include "rules/view/view_rule.h"

namespace optimizer {
namespace {

const Register<ViewRule<views::RuleSet::several_tables>> match_join_view_rule(
    {"MatchJoinView", "view", RuleKind::exploration,
     "Reads a materialized view of a join in place of the same tables of the query.", Need::optional, view_priority});

}  // namespace
}  // namespace optimizer
