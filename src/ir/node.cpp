#include "ir/node.h"

namespace optimizer {
namespace {

struct OutputColumns {
  const Node& node;
  const ColumnSet& available;

  ColumnSet operator()(const Scan& scan) const { return scan.output | columns_of(scan.computed); }
  ColumnSet operator()(const Generate& generate) const { return columns_of(generate.attributes); }
  ColumnSet operator()(const Values& values) const { return ColumnSet(values.columns); }
  ColumnSet operator()(const CteScan& scan) const { return columns_of(scan.attributes); }
  ColumnSet operator()(const With&) const { return node.right()->columns; }
  ColumnSet operator()(const Project& project) const { return available | columns_of(project.items); }
  ColumnSet operator()(const ProjectSet& project) const { return available | columns_of(project.items); }
  ColumnSet operator()(const Narrow& narrow) const { return narrow.columns; }
  ColumnSet operator()(const OneOf<Join, Apply, IndexApply> auto& join) const {
    return returns_right(join.kind) ? available : node.left()->columns;
  }
  ColumnSet operator()(const MultiJoin& join) const {
    ColumnSet columns;
    for (std::size_t i = 0; i < join.members.size(); ++i) {
      if (returns_right(join.members[i].kind)) columns |= node.inputs[i]->columns;
    }
    return columns;
  }
  ColumnSet operator()(const Aggregate& aggregate) const {
    return ColumnSet(aggregate.keys) | aggregate.carried | columns_of(aggregate.calls);
  }
  ColumnSet operator()(const Window& window) const { return available | columns_of(window.calls); }
  ColumnSet operator()(const SetOp& set) const { return ColumnSet(set.columns); }
  ColumnSet operator()(const RecursiveUnion& set) const { return ColumnSet(set.columns); }
  ColumnSet operator()(const Lock& lock) const { return lock.columns; }
  ColumnSet operator()(const Modify& modify) const { return ColumnSet(modify.returning); }
  ColumnSet operator()(const Output& output) const { return ColumnSet(output.columns); }
  ColumnSet operator()(const OneOf<Filter, Sort, Limit, DistinctOn, Barrier> auto&) const { return available; }
};

}  // namespace

void derive_columns(Node& node) {
  ColumnSet available;
  node.outer = node.op->reads;
  node.features = node.op->features;
  for (const Rel input : node.inputs) {
    available |= input->columns;
    node.outer |= input->outer;
    node.features.add(input->features);
  }
  node.columns = std::visit(OutputColumns{node, available}, node.op->data);
  if (const auto* scan = node.try_as<Scan>()) available = columns_of(scan->attributes);
  if (node.is<Generate>()) available = node.columns;
  if (const auto* recursion = node.try_as<RecursiveUnion>()) available.add(recursion->round);
  if (const Recheck* recheck = recheck_of(&node)) available |= recheck->own_columns();
  node.outer = node.outer - available;
  if (const auto join = as_any_join(&node); join && (join->kind == JoinKind::left || join->kind == JoinKind::full)) {
    node.features.add(Features::has_outer_join);
  }
}

const Recheck* recheck_of(Rel rel) {
  if (const auto* lock = rel->try_as<Lock>()) return &lock->recheck;
  return rel->is<Modify>() ? &rel->as<Modify>().recheck : nullptr;
}

std::optional<JoinMember> as_any_join(Rel rel) {
  if (const auto* join = rel->try_as<Join>()) return JoinMember{join->kind, join->on};
  if (const auto* apply = rel->try_as<Apply>()) return JoinMember{apply->kind, apply->on};
  if (const auto* apply = rel->try_as<IndexApply>()) return JoinMember{apply->kind, apply->on};
  return std::nullopt;
}

}  // namespace optimizer
