#include "pg/access/scan_expressions.h"

namespace pg {

Node* ScanExpressions::convert_leaf(ScalarRef leaf) {
  if (leaf->is(ScalarKind::subquery)) {
    const Span<Param*> results = statement_.results_of(leaf);
    ir::append(all_params, results);
    return statement_.result_expression(leaf, results, [&](ScalarRef inner) { return convert_leaf(inner); });
  }
  const auto attribute = std::ranges::find(attributes_, leaf->column, &ir::Attribute::column);
  if (attribute != attributes_.end()) return as_node(make_table_var(attribute->number, *leaf->type));
  auto use = std::ranges::find(outer_params, leaf->column, &ParamUse::column);
  if (use == outer_params.end()) {
    use = outer_params.insert(use, {leaf->column, statement_.new_param(leaf->type)});
    all_params.push_back(use->param);
  }
  return as_node(flat_copy(use->param));
}

}  // namespace pg
