// It needs a hashable equality between the two sides. Hashing the left input is the executor's right join, which it has
// for anti joins from PostgreSQL 16 and for semi joins from 18. An inner join gets the same from CommuteJoin.
#include <algorithm>

#include "ir/predicate.h"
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
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    out.implement(Algorithm::hash_join);
    const JoinKind kind = rel->as<Join>().kind;
    const ExecutorAbilities& executor = context.settings.executor;
    if (kind == JoinKind::left || (kind == JoinKind::anti && executor.right_anti_join) ||
        (kind == JoinKind::semi && executor.right_semi_join)) {
      out.implement(Algorithm::right_hash_join);
    }
  }
};

const Register<ImplementHashJoin> implement_hash_join_rule(
    {"ImplementHashJoin", "implement", RuleKind::implementation,
     "Runs a join by hashing its right input, or for an outer, semi or anti join its left.", Need::essential, 10});

}  // namespace
}  // namespace optimizer
