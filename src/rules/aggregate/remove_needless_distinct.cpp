//   Aggregate[by k](R)  =>  R    where k is a key of R
// A UNIQUE column that may be null is not enough, as its nulls repeat.
#include "ir/facts.h"
#include "rule/registry.h"

namespace optimizer {
namespace {

struct RemoveNeedlessDistinct final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && aggregate.calls.empty() && !aggregate.keys.empty() &&
           rel->input()->facts().is_key(ColumnSet(aggregate.keys));
  }
  void transform(Rel rel, RuleContext&, Results& out) const override { out.add(rel->input()); }
};

const Register<RemoveNeedlessDistinct> entry({"RemoveNeedlessDistinct", "aggregate", RuleKind::rewrite,
                                              "Removes a DISTINCT over rows that are distinct already."});

}  // namespace
}  // namespace optimizer
