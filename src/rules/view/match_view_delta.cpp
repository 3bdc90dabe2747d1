//   Aggregate(A)  =>  Aggregate(V)    where V joins A and B
// Valid when joining B keeps each row of A exactly once. views/extra_joins.h says when that is known.
#include "rules/view/view_rule.h"

namespace optimizer {
namespace {

const Register<ViewRule<views::RuleSet::extra_tables>> match_view_delta_rule(
    {"MatchViewDelta", "view", RuleKind::exploration,
     "Reads a materialized view that joins further tables, if those joins neither drop nor repeat rows.",
     Need::optional, view_priority});

}  // namespace
}  // namespace optimizer
