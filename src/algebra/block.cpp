#include "algebra/block.h"

#include <algorithm>

#include "algebra/aggregate_call.h"
#include "base/interrupt.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

bool is_inner_join(Rel rel) {
  const auto is_inner = [](const JoinMember& member) { return member.kind == JoinKind::inner; };
  if (const auto* multi = rel->try_as<MultiJoin>()) return std::ranges::all_of(multi->members, is_inner);
  return rel->is<Join>() && rel->as<Join>().kind == JoinKind::inner;
}

// How input number `index` is joined. The only input of a filter or a projection counts as joined inner.
JoinMember membership(Builder& build, Rel rel, std::size_t index) {
  if (const auto* multi = rel->try_as<MultiJoin>()) return multi->members[index];
  return index == 0 ? JoinMember{JoinKind::inner, build.boolean(true)} : *as_any_join(rel);
}

const Scan* base_table(Rel rel, Reach reach) {
  const auto* scan = rel->try_as<Scan>();
  if (scan == nullptr || !scan->computed.empty()) return nullptr;
  const bool is_under_policies = scan->table->has_plain_policies && scan->policy_use == PolicyUse::tested;
  return scan->table->is_whole || (reach == Reach::all_operators && is_under_policies) ? scan : nullptr;
}

class Gatherer {
 public:
  Gatherer(Builder& build, Reach reach) : build_(build), reach_(reach) {}

  Block run(Rel root, Span<ColumnId> outputs) {
    if (root->has(Features::is_volatile)) {
      block_.members.push_back({root, JoinKind::inner, build_.boolean(true)});
    } else {
      block_.grouping = find_grouping(root);
      block_.continues_above_grouping = block_.is_grouped() && block_.grouping != root;
      gather(root);
    }
    for (const ColumnId column : outputs) block_.outputs.push_back({column, inlined(build_.column(column))});
    return std::move(block_);
  }

 private:
  // Whether the node dissolves into the block's clauses, rather than becoming a member.
  bool dissolves(Rel rel) const {
    if (reach_ == Reach::all_operators) return is_block_operator(rel) && !rel->is<Scan>();
    if (const auto* project = rel->try_as<Project>())
      return block_.is_grouped() && rel == block_.grouping->input() && std::ranges::all_of(project->items, can_inline);
    return reach_ == Reach::inner_joins && (rel->is<Filter>() || is_inner_join(rel));
  }

  // The Aggregate below the topmost filters and projections. Null if there is none, or only one phase of a split one.
  Rel find_grouping(Rel rel) const {
    while (dissolves(rel) && rel->inputs.size() == 1) rel = rel->input();
    return rel->is<Aggregate>() && rel->as<Aggregate>().phase == AggregatePhase::whole ? rel : nullptr;
  }

  void gather(Rel rel) {
    check_interrupts();
    if (rel == block_.grouping) return gather_grouping(rel);
    if (!dissolves(rel)) {
      return reach_ == Reach::top_join ? add_join_inputs(flatten_or_wrap(build_, rel))
                                       : add_member(rel, JoinKind::inner, build_.boolean(true));
    }
    for (std::size_t i = 0; i < rel->inputs.size(); ++i) gather_input(rel, i);
    if (const auto* project = rel->try_as<Project>()) define(project->items);
    if (const auto* filter = rel->try_as<Filter>()) add_predicates(filter->predicate);
    if (const auto* multi = rel->try_as<MultiJoin>()) add_predicates(multi->where);
  }

  void gather_input(Rel rel, std::size_t index) {
    const JoinMember member = membership(build_, rel, index);
    if (reach_ == Reach::all_operators && !block_extends_into(rel, index))
      return add_member(substitute(build_, rel->inputs[index], definitions_), member.kind, inlined(member.on));
    gather(rel->inputs[index]);
    add_predicates(member.on);
  }

  void gather_grouping(Rel rel) {
    gather(rel->input());
    Aggregate& aggregate = block_.aggregate = rel->as<Aggregate>();
    for (const ColumnId key : ColumnSet(aggregate.keys) | aggregate.carried)
      block_.keys.push_back({key, inlined(build_.column(key))});
    for (Item& call : aggregate.calls) {
      if (!is_grouping_call(call.value)) call.value = inlined(call.value);
    }
    append(definitions_, aggregate.calls);
    above_grouping_ = true;
  }

  void add_member(Rel rel, JoinKind kind, ScalarRef on) {
    const Scan* scan = kind == JoinKind::inner || kind == JoinKind::left ? base_table(rel, reach_) : nullptr;
    if (scan != nullptr) on = build_.all_of({on, scan->filter});
    if (kind == JoinKind::inner) add_predicates(std::exchange(on, build_.boolean(true)));
    block_.members.push_back({rel, kind, on, scan});
  }

  void add_join_inputs(const FlatJoin& join) {
    for (std::size_t i = 0; i < join.inputs.size(); ++i)
      block_.members.push_back({join.inputs[i], join.members[i].kind, join.members[i].on});
    append(block_.where, join.where);
  }

  void add_predicates(ScalarRef predicate) {
    append(above_grouping_ ? block_.having : block_.where, conjuncts(inlined(predicate)));
  }

  void define(Span<Item> items) {
    for (const Item& item : items) definitions_.push_back({item.column, inlined(item.value)});
  }

  ScalarRef inlined(ScalarRef scalar) const { return substitute(build_, scalar, definitions_); }

  Builder& build_;
  Reach reach_;
  Block block_;
  Vec<Item> definitions_;  // The computed columns so far, over the members' columns.
  bool above_grouping_ = false;
};

}  // namespace

Rel BlockMember::input(Builder& build) const {
  return scan == nullptr ? rel : build.node(Scan{scan->table, scan->attributes, columns(), build.boolean(true)});
}

Vec<Item> Block::computed_keys() const {
  Vec<Item> computed = keys;
  std::erase_if(computed,
                [](const Item& key) { return key.value->is(ScalarKind::column) && key.value->column == key.column; });
  return computed;
}

ColumnSet Block::not_null() const {
  ColumnSet columns;
  for (const BlockMember& member : members) {
    if (member.scan == nullptr || member.kind != JoinKind::inner) continue;
    for (const auto& [column, number] : member.scan->attributes) {
      if (contains(member.scan->table->not_null, number)) columns.add(column);
    }
  }
  return columns;
}

Block gather_block(Builder& build, Rel root, Reach reach, Span<ColumnId> outputs) {
  return Gatherer(build, reach).run(root, outputs);
}

bool is_block_operator(Rel rel) {
  if (rel->has(Features::is_volatile) || rel->op->features.has(Features::has_subplan)) return false;
  if (const auto* join = rel->try_as<Join>()) return join->kind != JoinKind::full;
  if (const auto* barrier = rel->try_as<Barrier>()) return barrier->only_fixes_order;
  return rel->is<Scan>() || rel->is<Filter>() || rel->is<Project>() || rel->is<Narrow>() || rel->is<MultiJoin>();
}

bool block_extends_into(Rel rel, std::size_t index) {
  if (!is_block_operator(rel)) return false;
  if (const auto* join = rel->try_as<Join>()) return index == 0 || join->kind == JoinKind::inner;
  const auto* multi = rel->try_as<MultiJoin>();
  if (multi == nullptr) return true;
  const auto is_read_laterally = [&](Rel other) { return rel->inputs[index]->outer.intersects(other->columns); };
  return multi->members[index].kind == JoinKind::inner && std::ranges::none_of(rel->inputs, is_read_laterally);
}

FlatJoin as_flat_join(Builder& build, Span<BlockMember> members, Span<ScalarRef> where) {
  FlatJoin flat{.where = to_vec(where)};
  for (const BlockMember& member : members) {
    flat.inputs.push_back(member.input(build));
    flat.members.push_back({member.kind, member.on});
  }
  return flat;
}

Rel join_members(Builder& build, Span<BlockMember> members, Span<ScalarRef> where) {
  return unflatten(build, as_flat_join(build, members, where));
}

}  // namespace optimizer
