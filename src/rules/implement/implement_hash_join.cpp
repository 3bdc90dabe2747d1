// A hash join needs a hashable equality between the two sides.
#include <algorithm>

#include "ir/predicate.h"
#include "physical/operators/hash_join.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ImplementHashJoin final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return std::ranges::any_of(conjuncts(rel->as<Join>().on), [&](ScalarRef conjunct) {
      return hash_key(conjunct, rel->left()->columns, rel->right()->columns).has_value();
    });
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    out.implement(make<HashJoin>(&JoinArguments::of(rel)));
  }
};

const Register<ImplementHashJoin> implement_hash_join_rule(
    {"ImplementHashJoin", "implement", RuleKind::implementation,
     "Runs a join by hashing its right input, or for an outer, semi or anti join its left.", Need::essential, 10});

}  // namespace
}  // namespace optimizer
