#include "join_graph/flatten.h"

#include "base/interrupt.h"
#include "join_graph/conflicts.h"
#include "join_graph/input_set.h"

namespace optimizer {
namespace {

class Flattener {
 public:
  explicit Flattener(Builder& build) : always_(build.boolean(true)) {}

  FlatJoin flat;

  void take_apart(Rel rel) {
    check_interrupts();
    if (const auto* filter = rel->try_as<Filter>()) {
      take_apart(rel->input());
      append(flat.where, conjuncts(filter->predicate));
      return;
    }
    input_count_ += rel->inputs.size() - 1;
    if (const auto* multi = rel->try_as<MultiJoin>()) {
      append(flat.inputs, rel->inputs);
      append(flat.members, multi->members);
      append(flat.where, conjuncts(multi->where));
      return;
    }
    const JoinMember join = *as_any_join(rel);
    add_inner(rel->left());
    if (join.kind == JoinKind::left && rel->is<Join>()) return add_nullable(rel->right(), join);
    if (join.kind != JoinKind::inner) return add(rel->right(), join);
    if (rel->is<Join>()) {
      add_inner(rel->right());
    } else {
      add(rel->right(), {JoinKind::inner, always_});
    }
    append(flat.where, conjuncts(join.on));
  }

 private:
  // Adds an inner-joined input, flattened if that is allowed and its inputs still fit into an InputSet.
  void add_inner(Rel rel) {
    const Rel join = rel->is<Filter>() ? rel->input() : rel;
    if (is_flattenable(rel) && input_count_ + join->inputs.size() - 1 <= InputSet::capacity) return take_apart(rel);
    add(rel, {JoinKind::inner, always_});
  }

  // Adds the right side of a left join, rewriting `A left (B left C)` as `(A left B) left C` where that is valid.
  void add_nullable(Rel rel, JoinMember member) {
    check_interrupts();
    const auto* nested = rel->try_as<Join>();
    if (nested == nullptr || input_count_ == InputSet::capacity ||
        member.on->columns.intersects(rel->right()->columns) ||
        !may_associate(member, {nested->kind, nested->on}, rel->left()->columns)) {
      return add(rel, member);
    }
    ++input_count_;
    add_nullable(rel->left(), member);
    add_nullable(rel->right(), {nested->kind, nested->on});
  }

  void add(Rel rel, JoinMember member) {
    flat.inputs.push_back(rel);
    flat.members.push_back(member);
  }

  ScalarRef always_;
  std::size_t input_count_ = 1;  // How many inputs there will be if nothing more is flattened.
};

}  // namespace

bool is_flattenable(Rel rel) {
  if (rel->op->features.has(Features::is_volatile)) return false;
  if (rel->is<Filter>()) return !rel->input()->is<Filter>() && is_flattenable(rel->input());
  if (const auto* join = rel->try_as<Join>()) return join->kind != JoinKind::full;
  // If an Apply moved below another join, its right side would run for rows that the query excludes.
  if (rel->is<Apply>()) return !rel->right()->has(Features::is_volatile | Features::fallible);
  return rel->is<MultiJoin>();
}

bool flattens_input(Rel parent, std::size_t index) {
  if (parent->is<MultiJoin>() || !is_flattenable(parent)) return false;
  return index == 0 || (parent->is<Join>() && parent->as<Join>().kind == JoinKind::inner);
}

FlatJoin flatten_joins(Builder& build, Rel root) {
  Flattener flattener(build);
  flattener.take_apart(root);
  return std::move(flattener.flat);
}

FlatJoin flatten_or_wrap(Builder& build, Rel rel) {
  return is_flattenable(rel) ? flatten_joins(build, rel)
                             : FlatJoin{{rel}, {{JoinKind::inner, build.boolean(true)}}, {}};
}

Rel unflatten(Builder& build, Rel multi_join) { return unflatten(build, flatten_joins(build, multi_join)); }

Rel unflatten(Builder& build, const FlatJoin& flat) {
  Rel tree = flat.inputs[0];
  for (std::size_t i = 1; i < flat.inputs.size(); ++i)
    tree = build.join(flat.members[i].kind, flat.members[i].on, tree, flat.inputs[i]);
  return build.filter(flat.where, tree);
}

}  // namespace optimizer
