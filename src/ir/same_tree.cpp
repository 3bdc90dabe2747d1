#include "ir/same_tree.h"

#include "base/hash_map.h"
#include "base/interrupt.h"
#include "ir/fields.h"

namespace optimizer {
namespace {

// Walks two trees in step, and pairs each column that the second defines with its counterpart in the first.
class Comparer {
 public:
  explicit Comparer(Builder& build) : build_(build) {}

  ColumnId counterpart(ColumnId column) const {
    const auto found = counterparts_.find(column);
    return found == counterparts_.end() ? column : found->second;
  }

  bool trees(Rel a, Rel b) {
    check_interrupts();
    if (a->op->kind() != b->op->kind() || a->op->scalars.size() != b->op->scalars.size()) return false;
    if (!std::ranges::equal(a->inputs, b->inputs, [&](Rel x, Rel y) { return trees(x, y); })) return false;

    const Vec<ColumnId> own = named_columns(a);
    const Vec<ColumnId> other = named_columns(b);
    if (own.size() != other.size()) return false;
    for (std::size_t i = 0; i < own.size(); ++i) counterparts_.try_emplace(other[i], own[i]);
    if (!std::ranges::equal(a->op->scalars, b->op->scalars, [&](ScalarRef x, ScalarRef y) { return scalars(x, y); }))
      return false;

    std::size_t next = 0;
    OperatorData restated = map_scalars(map_columns(b->op->data, [&](ColumnId c) { return counterpart(c); }),
                                        [&](ScalarRef) { return a->op->scalars[next++]; });
    if (auto* scan = std::get_if<Scan>(&restated);
        scan != nullptr && scan->table->is_interchangeable_with(*a->as<Scan>().table))
      scan->table = a->as<Scan>().table;
    return build_.intern(std::move(restated)) == a->op;
  }

 private:
  static Vec<ColumnId> named_columns(Rel rel) {
    Vec<ColumnId> columns;
    map_columns(rel->op->data, [&](ColumnId column) { return columns.emplace_back(column); });
    return columns;
  }

  bool scalars(ScalarRef a, ScalarRef b) {
    check_interrupts();
    if (a->kind != b->kind || a->type != b->type || a->function != b->function || a->subquery_kind != b->subquery_kind)
      return false;
    if (a->is(ScalarKind::column)) return a->column == counterpart(b->column);
    return (a->subquery == nullptr || trees(a->subquery, b->subquery)) &&
           std::ranges::equal(a->args, b->args, [&](ScalarRef x, ScalarRef y) { return scalars(x, y); });
  }

  Builder& build_;
  HashMap<ColumnId, ColumnId> counterparts_;
};

}  // namespace

std::optional<Vec<Item>> same_tree(Builder& build, Rel a, Rel b) {
  Comparer comparer(build);
  if (a->outer != b->outer || !comparer.trees(a, b)) return std::nullopt;
  Vec<Item> columns;
  for (const ColumnId column : b->columns) columns.push_back({column, build.column(comparer.counterpart(column))});
  return columns;
}

}  // namespace optimizer
