#include "join_graph/join_graph.h"

#include "join_graph/conflicts.h"

#include <algorithm>

#include "ir/predicate.h"
#include "ir/properties.h"

namespace optimizer {
namespace {

// Whether any two of the columns can be compared by `=`. An operator family need not have an operator for every pair of
// its types.
bool all_pairs_comparable(Builder& build, const ColumnSet& columns) {
  Vec<ColumnId> one_of_each;
  for (const ColumnId column : columns) {
    const auto same_type = [&](ColumnId other) { return build.type(other).id == build.type(column).id; };
    if (std::ranges::any_of(one_of_each, same_type)) continue;
    for (const ColumnId other : one_of_each) {
      if (build.equate(column, other) == nullptr) return false;
    }
    one_of_each.push_back(column);
  }
  return true;
}

}  // namespace

JoinGraph::JoinGraph(Builder& build, FlatJoin flat) : build_(build), inputs_(std::move(flat.inputs)) {
  ColumnSet inner_columns;
  vertices_.reserve(inputs_.size());
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    vertices_.push_back({inputs_[i], flat.members[i].kind, flat.members[i].on});
    if (flat.members[i].kind == JoinKind::inner) inner_columns |= inputs_[i]->columns;
  }
  for (std::size_t i = 0; i < size(); ++i) {
    Vertex& vertex = vertices_[i];
    // A vertex can depend only on earlier inputs, even if a later one has the same columns. So the written order is
    // always valid, and dependencies have no cycles.
    const InputSet earlier = InputSet::first_n(i);
    const InputSet read = inputs_of(vertex.rel->outer) & earlier;
    vertex.lateral = !read.empty();
    vertex.needs = read | (inputs_of(vertex.on->columns) & earlier);
    if (!vertex.is_dependent()) continue;
    dependent_ |= InputSet::only(i);
    if (vertex.kind == JoinKind::left && !vertex.lateral && is_dependent(vertex.needs)) {
      ColumnSet padded;
      for (const std::size_t input : vertex.needs) padded |= inputs_[input]->columns;
      vertex.may_nest = may_associate({JoinKind::left, build.boolean(true)}, {vertex.kind, vertex.on}, padded);
    }
    connect((vertex.needs.empty() ? InputSet::only(0) : vertex.needs) | InputSet::only(i));
  }

  Vec<ColumnSet> classes;
  Vec<ScalarRef> equalities;
  for (const ScalarRef predicate : flat.where) {
    const auto equality = column_equality(predicate);
    if (equality && predicate->columns.is_subset_of(inner_columns) && !inputs_of(predicate->columns).is_single()) {
      add_equivalence(classes, predicate->columns);
      equalities.push_back(predicate);
    } else {
      add_predicate(predicate);
    }
  }
  add_equivalences(classes, equalities);
}

void JoinGraph::add_equivalences(Span<ColumnSet> classes, Span<ScalarRef> equalities) {
  for (const ColumnSet& columns : classes) {
    if (!all_pairs_comparable(build_, columns)) {
      for (const ScalarRef equality : equalities) {
        if (equality->columns.intersects(columns)) add_predicate(equality);
      }
      continue;
    }
    Equivalence& equivalence = equivalences_.emplace_back();
    for (const ColumnId column : columns) {
      const InputSet input = inputs_of({column});
      equivalence.members.push_back({column, input.first()});
      equivalence.inputs |= input;
    }
    connect(equivalence.inputs);
  }
}

void JoinGraph::add_predicate(ScalarRef predicate) {
  const InputSet inputs = inputs_of(predicate->columns);
  predicates_.push_back({predicate, inputs.empty() ? all() : inputs});
  connect(inputs);
}

void JoinGraph::connect(InputSet inputs) {
  for (const std::size_t input : inputs) vertices_[input].neighbours |= inputs - InputSet::only(input);
}

InputSet JoinGraph::neighbours(InputSet set) const {
  InputSet found;
  for (const std::size_t input : set) found |= vertices_[input].neighbours;
  return found - set;
}

InputSet JoinGraph::inputs_of(const ColumnSet& columns) const {
  InputSet found;
  if (columns.empty()) return found;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (columns.intersects(inputs_[i]->columns)) found |= InputSet::only(i);
  }
  return found;
}

bool JoinGraph::can_join(InputSet left, InputSet right) const {
  if (!is_dependent(right)) return !is_dependent(left);
  const Vertex& joining = vertex(right.first());
  if (!joining.needs.is_subset_of(left)) return false;
  const Vertex& leading = vertex(left.first());
  return !is_dependent(left) || (joining.may_nest && leading.kind == JoinKind::left && !leading.lateral);
}

Vec<ScalarRef> JoinGraph::predicates_between(InputSet left, InputSet right) const {
  Vec<ScalarRef> found;
  // Predicates on the nullable side must run above the outer join, after it has added its nulls.
  if (is_dependent(left | right)) return found;
  for (const Equivalence& equivalence : equivalences_) {
    if (!equivalence.inputs.intersects(left) || !equivalence.inputs.intersects(right)) continue;
    const auto first_in = [&](InputSet side) {
      return std::ranges::find_if(equivalence.members, [&](const auto& m) { return side.contains(m.input); })->column;
    };
    const ColumnId left_column = first_in(left);
    const ColumnId right_column = first_in(right);
    found.push_back(build_.equate(left_column, right_column));
    // If a side has two or more of the class's inputs, an earlier join has equated all its members. If it has only one,
    // that input's other members must be equated here.
    for (const auto& [column, input] : equivalence.members) {
      if (column == left_column || column == right_column) continue;
      if ((equivalence.inputs & left) == InputSet::only(input)) found.push_back(build_.equate(column, right_column));
      if ((equivalence.inputs & right) == InputSet::only(input)) found.push_back(build_.equate(column, left_column));
    }
  }
  std::ranges::sort(found, {}, &Scalar::id);
  const auto was_tested = [&](InputSet inputs, InputSet side) {
    return !side.is_single() && !is_dependent(side) && inputs.is_subset_of(side);
  };
  for (const auto& [scalar, inputs] : predicates_) {
    if (inputs.is_subset_of(left | right) && !was_tested(inputs, left) && !was_tested(inputs, right)) {
      found.push_back(scalar);
    }
  }
  return found;
}

Rel JoinGraph::join(InputSet left, Rel left_tree, InputSet right, Rel right_tree) const {
  const ScalarRef predicate = build_.all_of(predicates_between(left, right));
  if (!is_dependent(right)) return build_.node(Join{JoinKind::inner, predicate}, {left_tree, right_tree});
  const Vertex& dependent = vertex(right.first());
  if (dependent.kind == JoinKind::inner) return build_.join(JoinKind::inner, predicate, left_tree, right_tree);
  if (dependent.lateral)
    return build_.filter(predicate, build_.join(dependent.kind, dependent.on, left_tree, right_tree));
  return build_.filter(predicate, build_.node(Join{dependent.kind, dependent.on}, {left_tree, right_tree}));
}

}  // namespace optimizer
