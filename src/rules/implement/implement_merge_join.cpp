// A merge join needs an equality between a column of each side, under the columns' own sort order. A full join is
// accepted without one, as no other algorithm can run `FULL JOIN ON true`.
#include <algorithm>

#include "ir/predicate.h"
#include "physical/operators/merge_join.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ImplementMergeJoin final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    const Join& join = rel->as<Join>();
    return join.kind == JoinKind::full ||
           std::ranges::any_of(conjuncts(join.on), [](ScalarRef c) { return mergeable_equality(c).has_value(); });
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    out.implement(make<MergeJoin>(&JoinArguments::of(rel)));
  }
};

const Register<ImplementMergeJoin> implement_merge_join_rule({"ImplementMergeJoin", "implement",
                                                              RuleKind::implementation,
                                                              "Runs a join by merging two sorted inputs.",
                                                              Need::essential, 8});

}  // namespace
}  // namespace optimizer
