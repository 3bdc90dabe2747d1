// A scan has many access paths, but the server chooses among those for each requirement.
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ImplementDirectly final : Rule {
  Pattern pattern() const override {
    return match<Scan, Generate, Values, CteScan, With, Filter, Project, ProjectSet, Narrow, Window, Sort, Limit,
                 DistinctOn, SetOp, RecursiveUnion, Barrier, Output>();
  }
  bool check(Rel rel, RuleContext&) const override {
    return !rel->is<SetOp>() || rel->as<SetOp>().kind == SetKind::union_all;
  }
  void transform(Rel, RuleContext&, Results& out) const override { out.implement(Algorithm::direct); }
};

const Register<ImplementDirectly> implement_directly_rule(
    {"ImplementDirectly", "implement", RuleKind::implementation,
     "Runs an operator that has only one executor node, a table scan included.", Need::required, 10});

}  // namespace
}  // namespace optimizer
