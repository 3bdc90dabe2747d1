//   Scan[date(t) = v]  =>  Scan[t >= v AND t < v + 1 AND date(t) = v]
// For any composition of monotone functions of an indexed column, under a comparison or an IN list. v may be a
// parameter or an outer row's column, which makes a join an index loop. The range follows from the test and cannot
// overflow, and the test stays unless it also follows from the range. This is an exploration because the ends can be
// expensive where no index is used, and because an index may be on the call itself.
#include "algebra/hidden_conditions.h"
#include "ir/push_down.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct SearchThroughFunction final : Rule {
  Pattern pattern() const override { return match<Scan>(); }
  bool check(Rel rel, RuleContext&) const override { return !rel->has(Features::is_volatile); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Scan& scan = rel->as<Scan>();
    const ScalarRef filter = with_ranges(build, scan, scan.filter);
    static const RuleMask this_rule = rules_named({"SearchThroughFunction"});
    if (filter != scan.filter) out.add(with_filter_replaced(build, scan, filter), {.at_root = this_rule});
  }
};

const Register<SearchThroughFunction> search_through_function_rule(
    {"SearchThroughFunction", "predicate", RuleKind::exploration,
     "Lets an index on a column serve a comparison of its monotone function with a parameter, a list or another "
     "table."});

}  // namespace
}  // namespace optimizer
