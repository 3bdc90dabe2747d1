// TableAccess::correction_for_ranges (table_access.h). `date_trunc('month', t) = outer.month` is searched as a range of
// t whose ends the server cannot evaluate, so it guesses that the range holds 0.5% of the rows. The number of values of
// the function tells better: one month of two years holds 4%, and one day 0.1%.
#include "algebra/column_ranges.h"
#include "ir/predicate.h"
#include "pg/access/lookup_paths.h"
#include "pg/access/table_access.h"

extern "C" {
#include "utils/selfuncs.h"
}

namespace pg {
namespace {

// Whether the value depends on an outer row, a subquery or a generic plan's parameter.
bool is_unknown_while_planning(ScalarRef value) {
  ir::check_interrupts();
  return !value->columns.empty() || value->has(Features::has_subquery) ||
         (value->is(ScalarKind::call) && IsA(shell_of(value->function), Param)) ||
         std::ranges::any_of(value->args, is_unknown_while_planning);
}

// Whether the filter has such a range of the column, or an OR of them.
bool has_unknown_range(ScalarRef filter, ColumnId column) {
  ir::check_interrupts();
  const auto has_end = [&](ir::Comparison comparison) {
    return std::ranges::any_of(ir::conjuncts(filter), [&](ScalarRef conjunct) {
      const auto end = ir::restriction_on(conjunct, {column});
      return end && end->comparison == comparison && is_unknown_while_planning(end->value);
    });
  };
  const auto lists_ranges = [&](ScalarRef conjunct) {
    return conjunct->is(ScalarKind::or_of) &&
           std::ranges::all_of(conjunct->args, [&](ScalarRef arm) { return has_unknown_range(arm, column); });
  };
  return (has_end(ir::Comparison::greater_or_equal) && has_end(ir::Comparison::less_or_equal)) ||
         std::ranges::any_of(ir::conjuncts(filter), lists_ranges);
}

// The rows that the path expects to find in one range of the attribute. Zero unless it searches an index by that.
double rows_found_by(Path* path, int attribute) {
  if (IsA(path, BitmapHeapPath)) path = as<BitmapHeapPath>(path)->bitmapqual;
  if (IsA(path, BitmapOrPath)) path = nth<Path>(as<BitmapOrPath>(path)->bitmapquals, 0);
  if (!IsA(path, IndexPath)) return 0;
  const auto* search = as<IndexPath>(path);
  for (const IndexClause* clause : each<IndexClause>(search->indexclauses)) {
    if (search->indexinfo->indexkeys[clause->indexcol] == attribute)
      return std::max(1.0, search->indexselectivity * path->parent->tuples);
  }
  return 0;
}

}  // namespace

// The factor on the path's cost after its start.
double TableAccess::correction_for_ranges(const ir::Scan& scan, Path* path) {
  path = without_projection(path);
  if (path->pathtype == T_SeqScan) return 1;
  for (const ScalarRef conjunct : ir::conjuncts(scan.filter)) {
    const auto test = ir::as_test_of_row(scan, conjunct);
    if (!test || !test->operand->is(ScalarKind::call) || test->operand->columns.size() != 1) continue;
    const ir::Attribute& attribute =
        *std::ranges::find(scan.attributes, test->operand->columns.first(), &ir::Attribute::column);
    if (!has_unknown_range(scan.filter, attribute.column)) continue;
    const auto values = possible_values(*scan.table, test->operand, scan.attributes);
    if (!values) continue;
    const double factor = 1 / (std::min(*values, column(scan, attribute).distinct) * DEFAULT_RANGE_INEQ_SEL);
    // Any range holds at least one value of the function, but only an equality's is known to hold no more.
    const double rows = test->comparison == ir::Comparison::equal ? rows_found_by(path, attribute.number) : 0;
    return std::max(factor, rows > 0 ? 1 / rows : 1);
  }
  return 1;
}

}  // namespace pg
