//   Join(Join(A, B), C)  =>  MultiJoin(A, B, C)
// The rule fires only at the top of a join tree, whose MultiJoin absorbs the joins below, and only for three inputs or
// more. join_graph/flatten.h says which joins may be absorbed, and why.
#include "join_graph/flatten.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct CollectJoins final : Rule {
  Pattern pattern() const override { return match<Join, Apply, Filter>(); }
  bool is_needed_by(Rel parent, std::size_t input) const override { return !flattens_input(parent, input); }
  bool check(Rel rel, RuleContext& context) const override {
    return context.settings.joins.reorder && is_flattenable(rel);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const FlatJoin flat = flatten_joins(build, rel);
    if (flat.inputs.size() > 2) out.add(build.node(MultiJoin{flat.members, build.all_of(flat.where)}, flat.inputs));
  }
};

const Register<CollectJoins> collect_joins_rule(
    {"CollectJoins", "join", RuleKind::converter,
     "Gathers a tree of joins into one multi-join, whose order is then open.", Need::essential});

}  // namespace
}  // namespace optimizer
