//   MultiJoin(A, B, C, ...)  =>  a tree that streams one input through the others
// Why: the tree that is cheapest for all rows builds hash tables first and keeps no order. Under ORDER BY, LIMIT,
// EXISTS or a cursor, a chain of index loops from one input may return ten rows without joining the rest, and without a
// sort.
#include "join_order/join_orders.h"
#include "rules/join/reordering.h"

namespace optimizer {
namespace {

struct StreamJoins final : Rule {
  Pattern pattern() const override { return multi_join(); }
  bool check(Rel, RuleContext& context) const override {
    const Required& required = *context.required;
    return !required.is_partial() && (!required.order.empty() || required.fraction < 1);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    if (const Rel tree = context.join_orders->streaming_order(rel, *context.required)) out.add(tree, settled_order());
  }
};

const Register<StreamJoins> stream_joins_rule(
    {"StreamJoins", "join", RuleKind::exploration,
     "Orders a multi-join so that it keeps a required order, or returns its first rows early.", Need::optional, 0,
     Phase::per_requirement});

}  // namespace
}  // namespace optimizer
