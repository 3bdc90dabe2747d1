//   Aggregate(A)  =>  Aggregate(V)    where V joins A and B
// Valid when joining B keeps each row of A exactly once. views/extra_joins.h says when that is known.
#include "rules/view/view_rule.h"

namespace optimizer {
namespace {

const Register<ViewRule<views::RuleSet::extra_tables>> match_view_delta_rule(
    {"MatchViewDelta", "view", RuleKind::exploration,
     "Reads a materialized view that joins further tables, which lose and repeat no row.", Need::optional,
     view_promise});

}  // namespace
}  // namespace optimizer
