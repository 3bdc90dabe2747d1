#include "rules/aggregate/index_groups.h"

#include "ir/properties.h"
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

ScalarRef has_values(Builder& build, Span<ColumnId> keys) {
  Vec<ScalarRef> tests;
  for (const ColumnId key : keys) tests.push_back(build.is_not_null(build.column(key)));
  return build.all_of(tests);
}

}  // namespace optimizer
