//   Scan[v = ANY (a)]  =>  Scan[a @> ARRAY[v] AND v = ANY (a)]
// Both tests are true where an element of `a` equals v, provided that `=` is the elements' own equality. Where one is
// null the other may be false, so the test must stand under nothing but AND and OR. Why: a GIN index serves only
// containment. This is an exploration, as containment is the slower test where no index is used.
#include "algebra/hidden_conditions.h"
#include "ir/push_down.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct SearchArrayColumn final : Rule {
  Pattern pattern() const override { return match<Scan>(); }
  bool check(Rel rel, RuleContext&) const override { return !rel->has(Features::is_volatile); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Scan& scan = rel->as<Scan>();
    const ScalarRef filter = with_containments(build, scan, scan.filter);
    static const RuleMask this_rule = rules_named({"SearchArrayColumn"});
    if (filter != scan.filter) out.add(with_filter_replaced(build, scan, filter), {.at_root = this_rule});
  }
};

const Register<SearchArrayColumn> search_array_column_rule(
    {"SearchArrayColumn", "predicate", RuleKind::exploration,
     "Lets a GIN index on an array column serve `value = ANY (column)`."});

}  // namespace
}  // namespace optimizer
