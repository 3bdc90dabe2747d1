//   Project(Aggregate[keys, no calls](X))  =>  ProjectingGroup(X)
// There must be a key, as an aggregate without one returns a row even for no input. Every key must be sortable.
#include "physical/grouping_sets.h"
#include "physical/operators/projecting_group.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ImplementProjectingGroup final : Rule {
  Pattern pattern() const override { return match<Project>(match<Aggregate>(any_input())); }
  bool check(Rel rel, RuleContext& context) const override {
    const auto& aggregate = rel->input()->as<Aggregate>();
    return aggregate.is_plain() && aggregate.calls.empty() && !aggregate.keys.empty() &&
           can_sort(context.build, ColumnSet(aggregate.keys));
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    out.implement(make<ProjectingGroup>(rel->input()->as<Aggregate>().keys, rel->as<Project>().items));
  }
};

const Register<ImplementProjectingGroup> implement_projecting_group_rule(
    {"ImplementProjectingGroup", "implement", RuleKind::implementation,
     "Groups sorted rows and computes columns for each group, in one node."});

}  // namespace
}  // namespace optimizer
