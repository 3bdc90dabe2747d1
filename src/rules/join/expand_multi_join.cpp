//   MultiJoin(A, B, C)  =>  Filter(Join(Join(A, B), C))
// The rewrite rules know only binary joins. CollectJoins gathers them again at the end.
#include "join_graph/flatten.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ExpandMultiJoin final : Rule {
  Pattern pattern() const override { return multi_join(); }
  void transform(Rel rel, RuleContext& context, Results& out) const override { out.add(unflatten(context.build, rel)); }
};

const Register<ExpandMultiJoin> expand_multi_join_rule(
    {"ExpandMultiJoin", "join", RuleKind::rewrite,
     "Turns a multi-join back into binary joins, in a tree that is rewritten again."});

}  // namespace
}  // namespace optimizer
