#include "rules/partition/colocation.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rules/setop/arms.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

bool equates(Span<ScalarRef> conditions, const ColumnSet& a, const ColumnSet& b) {
  return std::ranges::any_of(conditions, [&](ScalarRef condition) {
    const auto equality = column_equality(condition);
    return equality && ((a.contains(equality->left) && b.contains(equality->right)) ||
                        (a.contains(equality->right) && b.contains(equality->left)));
  });
}

// The colocation of a join of two colocated inputs. Empty unless the conditions equate their whole keys. An equality
// never matches a null, so a column that an outer join may have set to null will do.
std::optional<Colocation> joined(RuleContext& context, Colocation left, const Colocation& right, JoinKind kind,
                                 Span<ScalarRef> conditions) {
  if (left.key.empty() || right.key.empty() || !context.partitions->have_same_scheme(left.scans[0], right.scans[0]))
    return std::nullopt;
  for (std::size_t i = 0; i < left.key.size(); ++i) {
    Colocation::KeyColumn& column = left.key[i];
    if (!equates(conditions, column.unless_null, right.key[i].unless_null)) return std::nullopt;
    if (returns_right(kind)) column.unless_null |= right.key[i].unless_null;
    if (kind == JoinKind::inner) column.exact |= right.key[i].exact;
    if (kind == JoinKind::full) column.exact = {};
  }
  append(left.scans, right.scans);
  return left;
}

std::optional<Colocation> colocation_of_scan(RuleContext& context, Rel scan) {
  const Partitioning* partitioning = context.partitions->partitioning(scan);
  if (partitioning == nullptr) return std::nullopt;
  Colocation found{{scan}};
  for (const ColumnId column : partitioning->key) found.key.push_back({{column}, {column}});
  return found;
}

void add_copies_of_key(Colocation& colocation, Span<Item> items) {
  for (const auto& [copy, value] : items) {
    if (!value->is(ScalarKind::column)) continue;
    for (Colocation::KeyColumn& column : colocation.key) {
      if (column.exact.contains(value->column)) column.exact.add(copy);
      if (column.unless_null.contains(value->column)) column.unless_null.add(copy);
    }
  }
}

// Grows a set of colocated inputs of a join from one inner input.
class InputCollector {
 public:
  InputCollector(RuleContext& context, const FlatJoin& join, Span<std::optional<Colocation>> inputs, std::size_t seed)
      : context_(context), join_(join), inputs_(inputs), colocation_(*inputs[seed]), is_taken_(inputs.size()) {
    take(seed);
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      for (std::size_t i = 0; i < inputs.size(); ++i)
        has_grown |= join.members[i].kind == JoinKind::inner && try_to_take(i, join.where);
    }
    // The right side of a left, semi or anti join may be joined once all the inputs that its condition reads have been.
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const JoinMember& member = join.members[i];
      if (member.kind != JoinKind::inner && member.on->columns.is_subset_of(columns_ | join.inputs[i]->columns))
        try_to_take(i, conjuncts(member.on));
    }
  }

  std::optional<ColocatedInputs> result() const {
    if (taken_.inputs.size() < 2) return std::nullopt;
    ColocatedInputs parts{colocation_, taken_};
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (is_taken_[i]) continue;
      parts.others.inputs.push_back(join_.inputs[i]);
      parts.others.members.push_back(join_.members[i]);
    }
    for (const ScalarRef condition : join_.where)
      (condition->columns.is_subset_of(columns_) ? parts.colocated : parts.others).where.push_back(condition);
    return parts;
  }

 private:
  void take(std::size_t input) {
    is_taken_[input] = true;
    columns_ |= join_.inputs[input]->columns;
    taken_.inputs.push_back(join_.inputs[input]);
    taken_.members.push_back(join_.members[input]);
  }

  bool try_to_take(std::size_t input, Span<ScalarRef> conditions) {
    if (is_taken_[input] || !inputs_[input]) return false;
    check_interrupts();
    const auto together = joined(context_, colocation_, *inputs_[input], join_.members[input].kind, conditions);
    if (!together) return false;
    colocation_ = *together;
    take(input);
    return true;
  }

  RuleContext& context_;
  const FlatJoin& join_;
  Span<std::optional<Colocation>> inputs_;
  Colocation colocation_;
  Vec<bool> is_taken_;
  FlatJoin taken_;
  ColumnSet columns_;
};

std::optional<Colocation> colocation_of_join(RuleContext& context, Rel rel) {
  if (!context.settings.enabled.partitionwise_join) return std::nullopt;
  if (const auto* join = rel->try_as<Join>()) {
    const auto left = find_colocation(context, rel->left());
    const auto right = left ? find_colocation(context, rel->right()) : std::nullopt;
    return right ? joined(context, *left, *right, join->kind, conjuncts(join->on)) : std::nullopt;
  }
  const auto parts = find_colocated_inputs(context, flatten_joins(context.build, rel));
  return parts && parts->others.inputs.empty() ? std::optional(parts->colocation) : std::nullopt;
}

// Whether a copy of a colocated tree has no rows, because a table that they need has no partition in its slice.
bool lacks_partition(Rel rel) {
  check_interrupts();
  if (rel->inputs.empty() || rel->is<SetOp>()) return rel->is_empty();
  const auto* join = rel->try_as<Join>();
  if (join != nullptr && join->kind == JoinKind::full) return std::ranges::all_of(rel->inputs, lacks_partition);
  for (std::size_t i = 1; i < rel->inputs.size(); ++i) {
    const JoinKind kind = join != nullptr ? join->kind : rel->as<MultiJoin>().members[i].kind;
    if ((kind == JoinKind::inner || kind == JoinKind::semi) && lacks_partition(rel->inputs[i])) return true;
  }
  return lacks_partition(rel->input());
}

Rel over_slice(RuleContext& context, Rel rel, Span<Rel> scans, const Slice& slice) {
  Builder& build = context.build;
  if (!rel->is<Scan>()) return map_inputs(build, rel, [&](Rel in) { return over_slice(context, in, scans, slice); });
  Vec<Rel> parts;
  for (const int partition : slice[index_of(scans, rel)])
    parts.push_back(context.partitions->partition_scan(rel, partition));
  if (parts.empty()) return build.no_rows(rel->columns);
  return parts.size() == 1 ? parts[0] : unite(build, rel->columns, parts);
}

}  // namespace

bool Colocation::keeps_groups_whole(Rel rel, const ColumnSet& keys) const {
  const ColumnSet determined = rel->properties().closure(keys);
  return !key.empty() &&
         std::ranges::all_of(key, [&](const KeyColumn& column) { return column.exact.intersects(determined); });
}

std::optional<Colocation> find_colocation(RuleContext& context, Rel rel) {
  if (context.partitions == nullptr || !rel->outer.empty() || rel->has(Features::is_volatile | Features::unrepeatable))
    return std::nullopt;
  check_interrupts();
  if (rel->is<Scan>()) return colocation_of_scan(context, rel);
  if (rel->is<Join>() || rel->is<MultiJoin>()) return colocation_of_join(context, rel);
  const auto* aggregate = rel->try_as<Aggregate>();
  const bool groups = aggregate != nullptr && aggregate->is_plain() && !aggregate->keys.empty() &&
                      context.settings.enabled.partitionwise_aggregate;
  if (!groups && !rel->is<Filter>() && !rel->is<Project>() && !rel->is<Narrow>()) return std::nullopt;
  std::optional<Colocation> found = find_colocation(context, rel->input());
  if (!found || (groups && !found->keeps_groups_whole(rel->input(), ColumnSet(aggregate->keys)))) return std::nullopt;
  if (const auto* project = rel->try_as<Project>()) add_copies_of_key(*found, project->items);
  return found;
}

std::optional<ColocatedInputs> find_colocated_inputs(RuleContext& context, const FlatJoin& join) {
  Vec<std::optional<Colocation>> inputs;
  for (const Rel input : join.inputs) inputs.push_back(find_colocation(context, input));
  for (std::size_t seed = 0; seed < inputs.size(); ++seed) {
    if (!inputs[seed] || join.members[seed].kind != JoinKind::inner) continue;
    if (auto parts = InputCollector(context, join, inputs, seed).result()) return parts;
  }
  return std::nullopt;
}

Vec<Rel> slice_by_slice(RuleContext& context, Rel rel, const Colocation& colocation) {
  const Vec<Slice> slices = context.partitions->slices(colocation.scans);
  Vec<Rel> copies;
  if (slices.size() < 2) return copies;
  for (const Slice& slice : slices) {
    const Rel copy = over_slice(context, rel, colocation.scans, slice);
    if (!lacks_partition(copy)) copies.push_back(copy);
  }
  return copies;
}

bool repays_slicing(RuleContext& context, const Colocation& colocation) {
  double rows = 0;
  double partitions = 0;
  for (const Rel scan : colocation.scans) {
    rows += context.estimator.rows(scan);
    partitions += static_cast<double>(context.partitions->partitioning(scan)->descendants);
  }
  return partitions <= context.promise().most_sliced_partitions &&
         rows >= partitions * context.promise().rows_per_sliced_partition;
}

}  // namespace optimizer
