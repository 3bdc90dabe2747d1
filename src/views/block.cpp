#include "views/block.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "views/measure.h"

namespace optimizer::views {
namespace {

JoinMember membership(Builder& build, Rel join, std::size_t index) {
  if (const auto* multi = join->try_as<MultiJoin>()) return multi->members[index];
  return index == 0 ? JoinMember{JoinKind::inner, build.boolean(true)} : *as_any_join(join);
}

const Scan* whole_table(Rel rel) {
  const auto* scan = rel->try_as<Scan>();
  return scan != nullptr && scan->table->is_whole && scan->computed.empty() ? scan : nullptr;
}

// The Aggregate below any filters and projections, if it is one that forms whole groups.
Rel grouping_below(Rel rel) {
  while (is_block_operator(rel) && rel->inputs.size() == 1) rel = rel->input();
  return rel->is<Aggregate>() && rel->as<Aggregate>().phase == AggregatePhase::whole ? rel : nullptr;
}

class Gatherer {
 public:
  Gatherer(Builder& build, Block& block) : build_(build), block_(block) {}

  ScalarRef inlined(ScalarRef scalar) const { return substitute(build_, scalar, definitions_); }

  void gather(Rel rel) {
    check_interrupts();
    if (rel == block_.grouping) return gather_grouping(rel);
    if (!is_block_operator(rel) || rel->is<Scan>()) return add_member(rel, JoinKind::inner, build_.boolean(true));
    for (std::size_t i = 0; i < rel->inputs.size(); ++i) gather_input(rel, i);
    if (const auto* project = rel->try_as<Project>()) define(project->items);
    if (const auto* filter = rel->try_as<Filter>()) add_predicates(filter->predicate);
    if (const auto* multi = rel->try_as<MultiJoin>()) add_predicates(multi->where);
  }

 private:
  void gather_input(Rel rel, std::size_t index) {
    const JoinMember member = membership(build_, rel, index);
    if (!takes_in(rel, index)) {
      return add_member(substitute(build_, rel->inputs[index], definitions_), member.kind, inlined(member.on));
    }
    gather(rel->inputs[index]);
    add_predicates(member.on);
  }

  void add_member(Rel rel, JoinKind kind, ScalarRef on) {
    const Scan* scan = kind == JoinKind::inner || kind == JoinKind::left ? whole_table(rel) : nullptr;
    if (scan != nullptr) on = build_.all_of({on, scan->filter});
    if (kind == JoinKind::inner) add_predicates(std::exchange(on, build_.boolean(true)));
    block_.members.push_back({rel, kind, on, scan});
  }

  void add_predicates(ScalarRef predicate) {
    append(above_grouping_ ? block_.having : block_.where, conjuncts(inlined(predicate)));
  }

  void define(Span<Item> items) {
    for (const Item& item : items) definitions_.push_back({item.column, inlined(item.value)});
  }

  void gather_grouping(Rel rel) {
    gather(rel->input());
    const auto& aggregate = rel->as<Aggregate>();
    for (const ColumnId key : ColumnSet(aggregate.keys) | aggregate.carried)
      block_.keys.push_back({key, inlined(build_.column(key))});
    for (const Item& call : aggregate.calls)
      block_.calls.push_back({call.column, names_keys(call.value) ? call.value : inlined(call.value)});
    append(definitions_, block_.calls);
    above_grouping_ = true;
  }

  Builder& build_;
  Block& block_;
  Vec<Item> definitions_;
  bool above_grouping_ = false;
};

}  // namespace

Rel Member::input(Builder& build) const {
  return scan == nullptr ? rel : build.node(Scan{scan->table, scan->attributes, columns(), build.boolean(true)});
}

ColumnSet Block::not_null() const {
  ColumnSet columns;
  for (const Member& member : members) {
    if (member.scan == nullptr || member.kind != JoinKind::inner) continue;
    for (const auto& [column, number] : member.scan->attributes) {
      if (contains(member.scan->table->not_null, number)) columns.add(column);
    }
  }
  return columns;
}

bool is_block_operator(Rel rel) {
  if (rel->has(Features::is_volatile) || rel->op->features.has(Features::has_subplan)) return false;
  if (const auto* join = rel->try_as<Join>()) return join->kind != JoinKind::full;
  if (const auto* barrier = rel->try_as<Barrier>()) return barrier->only_fixes_order;
  return rel->is<Scan>() || rel->is<Filter>() || rel->is<Project>() || rel->is<Narrow>() || rel->is<MultiJoin>();
}

bool takes_in(Rel rel, std::size_t index) {
  if (!is_block_operator(rel)) return false;
  if (const auto* join = rel->try_as<Join>()) return index == 0 || join->kind == JoinKind::inner;
  const auto* multi = rel->try_as<MultiJoin>();
  if (multi == nullptr) return true;
  const auto is_read = [&](Rel other) { return rel->inputs[index]->outer.intersects(other->columns); };
  return multi->members[index].kind == JoinKind::inner && std::ranges::none_of(rel->inputs, is_read);
}

Block gather_block(Builder& build, Rel rel, Span<ColumnId> outputs) {
  Block block{.grouping = grouping_below(rel)};
  block.is_finished = block.is_grouped() && block.grouping != rel;
  Gatherer gatherer(build, block);
  gatherer.gather(rel);
  for (const ColumnId column : outputs) block.outputs.push_back({column, gatherer.inlined(build.column(column))});
  return block;
}

Rel join_members(Builder& build, Span<Member> members, Span<ScalarRef> where) {
  FlatJoin flat{.where = to_vec(where)};
  for (const Member& member : members) {
    flat.inputs.push_back(member.input(build));
    flat.members.push_back({member.kind, member.on});
  }
  return unflatten(build, flat);
}

void add_renaming(Builder& build, const Scan& from, const Scan& to, Vec<Item>& renaming) {
  for (const auto& [column, number] : from.attributes) {
    const auto twin = std::ranges::find(to.attributes, number, &Attribute::number);
    if (twin != to.attributes.end()) renaming.push_back({column, build.column(twin->column)});
  }
}

bool has_aggregate(ScalarRef scalar) {
  check_interrupts();
  return scalar->is(ScalarKind::aggregate) || std::ranges::any_of(scalar->args, has_aggregate);
}

}  // namespace optimizer::views
