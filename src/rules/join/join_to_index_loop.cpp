//   Join[p](L, R)  =>  Apply(L, R with p pushed down to its scans)
// The right side then reads the left's columns as parameters. A predicate moves only where a filter could, so a leaky
// one never enters a security barrier, and a volatile right side, which must run once, is left alone.
#include "joins/probe.h"
#include "rule/registry.h"

namespace optimizer {
namespace {

struct JoinToIndexLoop final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override { return rel->as<Join>().kind != JoinKind::full; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Join& join = rel->as<Join>();
    const ProbeInput probe = make_probe(build, rel->right(), join.on);
    if (probe.rel != nullptr) out.add(build.node(Apply{join.kind, probe.residual, true}, {rel->left(), probe.rel}));
  }
};

const Register<JoinToIndexLoop> entry(
    {"JoinToIndexLoop", "join", RuleKind::exploration,
     "Looks up each left row's matches by an index, through grouping and UNION ALL too.", Need::essential});

}  // namespace
}  // namespace optimizer
