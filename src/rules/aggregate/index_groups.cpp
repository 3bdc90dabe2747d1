#include "rules/aggregate/index_groups.h"

#include "algebra/aggregate_call.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// The `keys` with which the index begins, in its order. Index columns that the scan holds constant are skipped.
Vec<ColumnId> leading_keys(Rel rel, Span<int> index, const ColumnSet& keys) {
  const Scan& scan = rel->as<Scan>();
  Vec<ColumnId> order;
  for (std::size_t i = 0; i < index.size() && order.size() < keys.size(); ++i) {
    const auto attribute = std::ranges::find(scan.attributes, index[i], &Attribute::number);
    if (attribute == scan.attributes.end()) break;
    if (keys.contains(attribute->column) && !contains(order, attribute->column)) {
      order.push_back(attribute->column);
    } else if (!rel->properties().constant.contains(attribute->column)) {
      break;
    }
  }
  return order;
}

}  // namespace

Vec<ColumnId> indexed_group_keys(RuleContext& context, Rel scan, const ColumnSet& keys) {
  if (!scan->is<Scan>() || scan->has(Features::is_volatile) || keys.is_subset_of(scan->properties().constant))
    return {};
  // A single nullable key has one null group, which the caller reads separately. Several nullable keys can form many
  // groups that contain a null, and a row comparison would skip them.
  if (keys.size() > 1 && !keys.is_subset_of(scan->properties().not_null)) return {};
  for (const Vec<int>& index : scan->as<Scan>().table->sorted) {
    Vec<ColumnId> order = leading_keys(scan, index, keys);
    if (order.size() < keys.size()) continue;
    const double rows_per_group = context.estimator.rows(scan) / context.estimator.groups(scan, keys);
    return context.is_wanted(rows_per_group >= context.promise().rows_per_skip) ? order : Vec<ColumnId>();
  }
  return {};
}

GroupTests split_off_group_tests(Builder& build, Rel scan, const ColumnSet& keys) {
  const Scan& op = scan->as<Scan>();
  const Split split = split_conjuncts(op.filter, [&](ScalarRef test) {
    const bool is_searched = restriction_on(test, keys) || test->is(ScalarKind::is_null) ||
                             test->is(ScalarKind::is_not_null) ||
                             (test->function != nullptr && test->function->in_list && compared_column(test, 0));
    return !is_searched && test->columns.intersects(keys) &&
           (test->columns & columns_of(op.attributes)).is_subset_of(keys) && respects_equality(build, test, keys);
  });
  const ScalarRef rest = build.all_of(split.rest);
  if (split.chosen.empty() || rest->has(Features::fallible) || scan->has(Features::is_volatile))
    return {scan, build.boolean(true)};
  return {with_filter_replaced(build, op, rest), build.all_of(split.chosen)};
}

bool is_extreme_of_column(ScalarRef call) {
  if (!is_extreme(call) || call->args.size() != 1) return false;
  const ScalarRef value = call->args[0];
  const ScalarRef bare = value->is(ScalarKind::relabel) ? value->args[0] : value;
  return bare->is(ScalarKind::column) && bare->type->family == value->type->family &&
         bare->type->collation == value->type->collation;
}

ScalarRef has_values(Builder& build, Span<ColumnId> keys) {
  Vec<ScalarRef> tests;
  for (const ColumnId key : keys) tests.push_back(build.is_not_null(build.column(key)));
  return build.all_of(tests);
}

}  // namespace optimizer
