#include "rules/setop/arms.h"

#include "ir/rewrite.h"

namespace optimizer {

Rel as_arm(Builder& build, Rel set_operation, std::size_t index) {
  const auto& set = set_operation->as<SetOp>();
  Vec<Item> renamed;
  for (std::size_t i = 0; i < set.columns.size(); ++i)
    renamed.push_back({set.columns[i], build.column(set.input_columns[index][i])});
  return build.project(std::move(renamed), set_operation->inputs[index]);
}

Rel unite(Builder& build, const ColumnSet& columns, Span<Rel> arms) {
  SetOp all{SetKind::union_all, columns.list()};
  Vec<Rel> inputs;
  for (const Rel arm : arms) {
    const Copy copy = copy_tree(build, arm);
    inputs.push_back(copy.rel);
    Vec<ColumnId>& own = all.input_columns.emplace_back();
    for (const ColumnId column : all.columns) own.push_back(copy.of(column));
  }
  return build.node(std::move(all), inputs);
}

}  // namespace optimizer
