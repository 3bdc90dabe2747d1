//   Scan[p]  =>  Scan[p, by policy keys]
// For a table with a policy such as `team IN (SELECT team FROM member WHERE ...)`. The scan may then collect the
// subquery's values first and search an index for them (pg/catalog/policy_keys.h). It still tests the policy on each
// row that it finds. The original stays, as the subquery may list far more values than the filter leaves rows.
//
//   Scan[p]  =>  Scan[p, by policy keys] UNION ALL Scan[p, when exempt]
// For a policy such as `is_admin() OR team IN (...)`. The first arm runs only if that test fails, and the second only
// if it holds.
#include "ir/properties.h"
#include "rule_api/registry.h"
#include "rules/setop/arms.h"

namespace optimizer {
namespace {

struct SearchByPolicyKeys final : Rule {
  Pattern pattern() const override { return match<Scan>(); }
  bool check(Rel rel, RuleContext&) const override {
    const Scan& scan = rel->as<Scan>();
    return scan.table->has_policy_keys && scan.policy_use == PolicyUse::tested && !rel->has(Features::is_volatile);
  }
  bool is_promising(Rel rel, RuleContext&) const override { return rel->properties().max_rows > 1; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const auto scan_for = [&](PolicyUse use) {
      Scan scan = rel->as<Scan>();
      scan.policy_use = use;
      return context.build.node(std::move(scan));
    };
    const Rel by_keys = scan_for(PolicyUse::by_keys);
    out.add(rel->as<Scan>().table->has_policy_exemption
                ? unite(context.build, rel->columns, {by_keys, scan_for(PolicyUse::when_exempt)})
                : by_keys);
  }
};

const Register<SearchByPolicyKeys> search_by_policy_keys_rule(
    {"SearchByPolicyKeys", "predicate", RuleKind::exploration,
     "Searches an index for the values that a row security policy's subquery lists."});

}  // namespace
}  // namespace optimizer
