//   Scan[date(t) = '2024-03-01']  =>  Scan[t >= '2024-03-01' AND t < '2024-03-02']
// The function never decreases, and is null only for null, so each result has one range of arguments. Where a time zone
// makes the range's ends uncertain, a wider range is added and the comparison stays. A column that has an index on some
// expression is left alone, as the index may be on this very call. So is a column of which a materialized view may
// store a function, as the rewrite would hide that match.
#include "algebra/prover.h"
#include "base/interrupt.h"
#include "ir/push_down.h"
#include "rule_api/registry.h"
#include "views/matcher.h"

namespace optimizer {
namespace {

// The comparison as a range of the column that the call at position `operand` reads. Null if no such range is known, or
// if no index could use it.
ScalarRef as_range(Builder& build, const Scan& scan, ScalarRef predicate, std::size_t operand) {
  const ScalarRef call = predicate->args[operand];
  const ScalarRef result = predicate->args[1 - operand];
  if (!call->is(ScalarKind::call) || call->columns.size() != 1 || !result->columns.empty() ||
      result->has(Features::is_volatile))
    return nullptr;
  const auto attribute = std::ranges::find(scan.attributes, call->columns.first(), &Attribute::column);
  if (attribute == scan.attributes.end() || contains(scan.table->sorted_expressions, attribute->number) ||
      !scan.may_search_by(call))
    return nullptr;
  const auto range = build.catalog().prover().preimage(build, call, result);
  if (!range) return nullptr;

  const Comparison comparison =
      operand == 0 ? predicate->function->comparison : commuted(predicate->function->comparison);
  const auto bound = [&](Comparison relation, ScalarRef end) { return build.compare(relation, range->column, end); };
  Vec<ScalarRef> bounds;
  if (range->upper == nullptr) {
    bounds.push_back(bound(comparison, range->lower));
  } else {
    const bool is_exact = range->is_exact;
    if (comparison >= Comparison::equal)
      bounds.push_back(bound(Comparison::greater_or_equal,
                             is_exact && comparison == Comparison::greater ? range->upper : range->lower));
    if (comparison <= Comparison::equal)
      bounds.push_back(bound(is_exact ? Comparison::less : Comparison::less_or_equal,
                             is_exact && comparison == Comparison::less ? range->lower : range->upper));
    if (!is_exact) bounds.push_back(predicate);
  }
  return contains(bounds, nullptr) ? nullptr : build.all_of(bounds);
}

ScalarRef expose(Builder& build, const Scan& scan, ScalarRef predicate) {
  check_interrupts();
  if (predicate->is(ScalarKind::and_of) || predicate->is(ScalarKind::or_of)) {
    Vec<ScalarRef> args = to_vec(predicate->args);
    for (ScalarRef& arg : args) {
      const ScalarRef exposed = expose(build, scan, arg);
      const bool is_already_exposed =
          predicate->is(ScalarKind::and_of) &&
          std::ranges::all_of(conjuncts(exposed), [&](ScalarRef c) { return contains(predicate->args, c); });
      if (!is_already_exposed) arg = exposed;
    }
    return build.with_args(predicate, args);
  }
  if (!predicate->is(ScalarKind::comparison) || predicate->function->comparison == Comparison::other) return predicate;
  for (const std::size_t operand : {0, 1}) {
    if (const ScalarRef range = as_range(build, scan, predicate, operand)) return range;
  }
  return predicate;
}

struct ExposeColumn final : Rule {
  Pattern pattern() const override { return match<Scan>(); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Scan& scan = rel->as<Scan>();
    const ScalarRef exposed = expose(build, scan, scan.filter);
    if (exposed == scan.filter || (context.views != nullptr && context.views->claims_filter(scan))) return;
    out.add(with_filter_replaced(build, scan, exposed));
  }
};

const Register<ExposeColumn> expose_column_rule(
    {"ExposeColumn", "predicate", RuleKind::rewrite,
     "Turns a comparison of a column's date, year, truncation, cast or sum into a range that an index can serve."});

}  // namespace
}  // namespace optimizer
