#include "rules/subquery/correlation.h"

#include "base/interrupt.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"

namespace optimizer {
namespace {

class Hoister {
 public:
  Hoister(Builder& build, const ColumnSet& outer) : build_(build), outer_(outer) {}

  Vec<ScalarRef> predicates;

  // The tree without its correlated conjuncts, which are added to `predicates`. Null if an outer reference has to stay.
  Rel hoist(Rel rel) {
    if (!rel->outer.intersects(outer_)) return rel;
    check_interrupts();
    if (rel->is<MultiJoin>()) return hoist(unflatten(build_, rel));
    if (const auto* scan = rel->try_as<Scan>()) return hoist_from_scan(*scan);
    if (const auto* generate = rel->try_as<Generate>()) return hoist_from_block(*generate);
    if (const auto join = as_any_join(rel)) return hoist_from_join(rel, *join);
    if (!rel->is<Filter>() && !rel->is<Project>()) return nullptr;

    const Rel input = hoist(rel->input());
    if (input == nullptr) return nullptr;
    if (rel->is<Filter>()) return build_.filter(take_correlated(rel->as<Filter>().predicate), input);
    // Without the filter below it, a projection sees rows that it never saw before.
    if (rel->op->reads.intersects(outer_) || rel->op->features.has(Features::fallible)) return nullptr;
    return build_.with_inputs(rel, {input});
  }

 private:
  // Moves the conjuncts that read an outer column to `predicates`, and returns the others.
  ScalarRef take_correlated(ScalarRef predicate) {
    const Split split = split_conjuncts(predicate, [&](ScalarRef c) { return c->columns.intersects(outer_); });
    append(predicates, split.chosen);
    return build_.all_of(split.rest);
  }

  Rel hoist_from_scan(Scan scan) {
    if (!scan.computed.empty()) return nullptr;
    scan.output |= scan.filter->columns & columns_of(scan.attributes);
    scan.filter = take_correlated(scan.filter);
    return build_.node(std::move(scan));
  }

  Rel hoist_from_block(Generate block) {
    const ScalarRef filter = std::exchange(block.filter, nullptr);
    if (filter == nullptr || build_.node(block)->outer.intersects(outer_)) return nullptr;
    return with_filter(build_, std::move(block), take_correlated(filter));
  }

  Rel hoist_from_join(Rel rel, JoinMember join) {
    const bool inner = join.kind == JoinKind::inner;
    if (!inner && (join.kind == JoinKind::full || (join.on->columns | rel->right()->outer).intersects(outer_)))
      return nullptr;
    // A lateral right side would run for left rows that the lifted filter kept from it.
    if (!rel->is<Join>() && rel->right()->has(Features::fallible)) return nullptr;
    const Rel left = hoist(rel->left());
    const Rel right = left == nullptr ? nullptr : hoist(rel->right());
    return right == nullptr ? nullptr : build_.join(join.kind, take_correlated(join.on), left, right);
  }

  Builder& build_;
  const ColumnSet& outer_;
};

}  // namespace

std::optional<Hoisted> hoist_correlation(Builder& build, Rel rel, const ColumnSet& outer) {
  // A volatile subquery must keep running once for each outer row.
  if (rel->outer.intersects(outer) && rel->has(Features::is_volatile)) return std::nullopt;
  Hoister hoister(build, outer);
  const Rel freed = hoister.hoist(rel);
  if (freed == nullptr) return std::nullopt;
  return Hoisted{freed, std::move(hoister.predicates)};
}

}  // namespace optimizer
