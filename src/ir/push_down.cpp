#include "ir/push_down.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/guards.h"
#include "ir/predicate.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

// Whether the predicate is a `<>` that negates its operands' own equality. `<>` belongs to no operator family, and for
// a collatable type it might use another collation, so only types without one qualify.
bool negates_own_equality(ScalarRef predicate) {
  if (!predicate->is(ScalarKind::comparison) || !predicate->function->is_inequality) return false;
  const Type* left = predicate->args[0]->type;
  return left->collation == 0 && left->family == predicate->args[1]->type->family;
}

struct CanFilterBelow {
  const Builder& build;
  Rel rel;
  ScalarRef predicate;

  ColumnSet read() const { return predicate->columns & rel->columns; }

  // Whether the predicate keeps or drops all the rows that agree on `keys` together. An operator that treats such rows
  // as one group needs this.
  bool drops_whole_groups(const ColumnSet& keys) const {
    return read().is_subset_of(keys) && respects_equality(build, predicate, read());
  }

  bool operator()(const Filter& filter) const { return !filter.predicate->has(Features::is_volatile); }
  bool operator()(const Sort&) const { return true; }
  bool operator()(const Barrier& barrier) const {
    if (barrier.only_fixes_order) return true;
    if (!barrier.for_security) return !predicate->has(Features::fallible);
    return !predicate->has(Features::has_subplan) && !may_leak_row(predicate, rel->columns);
  }
  bool operator()(const ProjectSet&) const { return read().is_subset_of(rel->input()->columns); }
  bool operator()(const DistinctOn& distinct) const { return drops_whole_groups(distinct.keys); }

  bool operator()(const Project& project) const {
    // The stock planner tests a subquery only after the volatile calls have run.
    if (predicate->has(Features::has_subplan) && rel->op->features.has(Features::is_volatile)) return false;
    return std::ranges::all_of(
        project.items, [&](const Item& item) { return !predicate->columns.contains(item.column) || can_inline(item); });
  }

  bool operator()(const Aggregate& aggregate) const {
    // The predicate may read only keys that are in every grouping set. A set that omits a key shows it as null, and the
    // empty set returns a row even for no input.
    ColumnSet keys = ColumnSet(aggregate.keys) | aggregate.carried;
    for (const ColumnSet& set : aggregate.grouping_sets) keys = keys & set;
    return !keys.empty() && drops_whole_groups(keys);
  }

  bool operator()(const Window& window) const {
    // Below the window, a subquery might become a join and change the order that the row numbers are to record.
    if (window.only_keeps_order)
      return !predicate->has(Features::has_subplan) && read().is_subset_of(rel->input()->columns);
    ColumnSet keys;
    for (const SortKey& key : window.partition) {
      if (key.custom_operator == 0) keys.add(key.column);
    }
    return drops_whole_groups(keys);
  }

  bool operator()(const SetOp& set) const {
    // Each arm would need its own plan for the subquery. That is worthwhile only to guard an output that may fail.
    if (predicate->has(Features::has_subplan) && !rel->has(Features::fallible)) return false;
    // In EXCEPT's second arm, the predicate would see rows that are never in the result, and might fail on them.
    if (predicate->has(Features::fallible) && (set.kind == SetKind::except || set.kind == SetKind::except_all))
      return false;
    return set.kind == SetKind::union_all || drops_whole_groups(rel->columns);
  }

  bool operator()(const auto&) const { return false; }
};

}  // namespace

bool can_filter_below(const Builder& build, Rel rel, ScalarRef predicate) {
  // A volatile predicate may pass only a projection without volatile calls. It sees the same rows there, and the
  // projection is not computed for the rows that it rejects.
  if (predicate->has(Features::is_volatile) && (!rel->is<Project>() || rel->op->features.has(Features::is_volatile)))
    return false;
  return std::visit(CanFilterBelow{build, rel, predicate}, rel->op->data);
}

ScalarRef restate_for_input(Builder& build, Rel rel, std::size_t input, ScalarRef predicate) {
  if (const auto* project = rel->try_as<Project>()) return substitute(build, predicate, project->items);
  const auto* set = rel->try_as<SetOp>();
  if (set == nullptr) return predicate;
  Vec<Item> arm;
  for (std::size_t i = 0; i < set->columns.size(); ++i) {
    if (predicate->columns.contains(set->columns[i]))
      arm.push_back({set->columns[i], build.column(set->input_columns[input][i])});
  }
  return substitute(build, predicate, arm);
}

bool can_inline(const Item& item) { return !item.value->has(Features::is_volatile | Features::has_subplan); }

bool respects_equality(const Builder& build, ScalarRef predicate, const ColumnSet& columns) {
  ColumnSet distinguishable;  // Columns in which equal values may differ.
  for (const ColumnId column : predicate->columns& columns) {
    if (!build.type(column).equal_is_identical) distinguishable.add(column);
  }
  if (distinguishable.empty()) return true;
  check_interrupts();
  if (predicate->is(ScalarKind::column) || predicate->is(ScalarKind::subquery)) return false;
  const bool tests_null = predicate->is(ScalarKind::is_null) || predicate->is(ScalarKind::is_not_null);
  for (std::size_t i = 0; i < predicate->args.size(); ++i) {
    if ((tests_null || negates_own_equality(predicate)) && predicate->args[i]->is(ScalarKind::column)) continue;
    if (!compared_column(predicate, i) && !respects_equality(build, predicate->args[i], distinguishable)) return false;
  }
  return true;
}

Rel with_filter(Builder& build, const Scan& scan, ScalarRef predicate) {
  return with_filter_replaced(build, scan, build.all_of({scan.filter, substitute(build, predicate, scan.computed)}));
}

Rel with_filter(Builder& build, Generate block, ScalarRef predicate) {
  if (block.filter != nullptr) predicate = build.all_of({block.filter, predicate});
  if (!predicate->is(ScalarKind::true_value)) block.filter = predicate;
  return build.node(std::move(block));
}

Rel with_filter_replaced(Builder& build, Scan scan, ScalarRef predicate) {
  scan.filter = predicate;
  return build.node(std::move(scan));
}

}  // namespace optimizer
