//   MultiJoin(A, B, C, ...)  =>  the best tree of binary joins for the required distribution
// A small join gets any legal tree, from which CommuteJoin, AssociateJoin and ExchangeJoins reach every order in the
// memo. join_order/ has the strategies for larger ones. An outline gives the order itself.
#include "join_order/join_orders.h"
#include "join_order/outlined_order.h"
#include "rules/join/reordering.h"

namespace optimizer {
namespace {

struct EnumerateJoins final : Rule {
  Pattern pattern() const override { return multi_join(); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    if (const hints::Outline* outline = context.required->outline) {
      const JoinGraph graph(context.build, flatten_joins(context.build, rel));
      for (const Rel tree : outlined_orders(context.build, graph, *outline)) out.add(tree, settled_order());
      return;
    }
    const auto [tree, is_seed] = context.join_orders->best_order(rel, context.required->distribution);
    if (tree != nullptr) out.add(tree, is_seed ? Suppression() : settled_order());
  }
};

const Register<EnumerateJoins> enumerate_joins_rule(
    {"EnumerateJoins", "join", RuleKind::exploration,
     "Chooses the order of a multi-join, by a strategy that suits its size.", Need::required, 1,
     Phase::per_requirement});

}  // namespace
}  // namespace optimizer
