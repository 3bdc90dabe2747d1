//   Join(Join(A, B), C)  =>  Join(A, Join(B, C))
// With CommuteJoin it reaches every order. The predicates are redistributed, implied equalities included: from
// `a = b AND a = c`, B and C join on `b = c`. It makes no new cross product. Other kinds of join keep their conditions,
// and regroup where join_graph/conflicts.h allows.
#include "ir/predicate.h"
#include "ir/properties.h"
#include "join_graph/conflicts.h"
#include "join_graph/join_graph.h"
#include "rule_api/registry.h"
#include "rules/join/reordering.h"

namespace optimizer {
namespace {

// Restates a column equality over the lowest-numbered column of each side's equivalence class within its input. The
// same set of tables then always gets the same condition, and so falls into the same memo group.
ScalarRef canonical(Builder& build, ScalarRef predicate, Span<Rel> inputs) {
  const auto equality = column_equality(predicate);
  if (!equality) return predicate;
  const auto first_equivalent = [&](ColumnId column) {
    for (const Rel input : inputs) {
      if (input->columns.contains(column)) return (input->properties().equivalents(column) & input->columns).first();
    }
    return column;
  };
  const ScalarRef restated = build.equate(first_equivalent(equality->left), first_equivalent(equality->right));
  return restated != nullptr ? restated : predicate;
}

struct AssociateJoin final : Rule {
  Pattern pattern() const override { return match<Join>(match<Join>(any_input(), any_input()), any_input()); }
  bool check(Rel rel, RuleContext& context) const override {
    return is_reordered_by_rules(rel, context) &&
           may_associate(*as_any_join(rel->left()), *as_any_join(rel), rel->left()->right()->columns);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    if (rel->as<Join>().kind != JoinKind::inner) {
      const Rel lower = rel->left();
      if (rel->op->reads.intersects(lower->left()->columns)) return;
      return out.add(build.with_inputs(lower, {lower->left(), build.with_inputs(rel, {lower->right(), rel->right()})}));
    }
    FlatJoin flat{{rel->left()->left(), rel->left()->right(), rel->right()}};
    flat.members.assign(3, {JoinKind::inner, build.boolean(true)});
    for (const Rel join : {rel->left(), rel}) {
      for (const ScalarRef conjunct : conjuncts(join->as<Join>().on))
        flat.where.push_back(canonical(build, conjunct, flat.inputs));
    }
    const JoinGraph graph(build, std::move(flat));
    const InputSet a = InputSet::only(0);
    const InputSet b = InputSet::only(1);
    const InputSet c = InputSet::only(2);
    if (!graph.neighbours(b).intersects(c)) return;
    const Rel lower = graph.join(b, graph.vertex(1).rel, c, graph.vertex(2).rel);
    out.add(graph.join(a, graph.vertex(0).rel, b | c, lower));
  }
};

const Register<AssociateJoin> associate_join_rule({"AssociateJoin", "join", RuleKind::exploration,
                                                   "Regroups two joins.", Need::essential, 1});

}  // namespace
}  // namespace optimizer
