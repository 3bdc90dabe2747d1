#include "stats/relation_key.h"

#include <boost/container_hash/hash.hpp>
#include <string_view>

#include "base/interrupt.h"
#include "ir/predicate.h"

namespace optimizer {
namespace {

// Combines hashes whose order does not matter.
RelationKey operator+(RelationKey a, RelationKey b) { return {a.shape + b.shape, a.constants + b.constants}; }

// Combines hashes in order, and mixes the result so that it can be added to others.
RelationKey combined(std::initializer_list<RelationKey> keys) {
  std::size_t shape = 0;
  std::size_t constants = 0;
  for (const RelationKey key : keys) {
    boost::hash_combine(shape, key.shape);
    boost::hash_combine(constants, key.constants);
    boost::hash_combine(constants, key.shape);  // Ties each constant to its place.
  }
  return {shape, constants};
}

RelationKey key_of_number(std::uint64_t number) { return {number, 0}; }
RelationKey key_of_name(const char* name) { return {boost::hash<std::string_view>()(name == nullptr ? "" : name), 0}; }

}  // namespace

void RelationKeys::Parts::add(const Parts& other) {
  sum = sum + other.sum;
  for (const ColumnSet& equal : other.classes) equate(equal);
}

void RelationKeys::Parts::equate(ColumnSet columns) {
  for (const ColumnSet& equal : classes) {
    if (equal.intersects(columns)) columns |= equal;
  }
  std::erase_if(classes, [&](const ColumnSet& equal) { return equal.intersects(columns); });
  classes.push_back(columns);
}

struct RelationKeys::PartsOf {
  RelationKeys& keys;
  Rel rel;

  // The parts of an operator that predicates and joins do not move across. To the block above, it is one opaque source.
  Parts source(const char* name, RelationKey arguments = {}) const {
    RelationKey key = combined({key_of_name(name), arguments});
    for (const Rel input : rel->inputs) key = combined({key, keys.of(input)});
    return {key};
  }

  RelationKey scalars() const {
    RelationKey key;
    for (const ScalarRef scalar : rel->op->scalars) key = combined({key, keys.hash(scalar)});
    return key;
  }

  Parts inputs() const {
    Parts all;
    for (const Rel input : rel->inputs) all.add(keys.parts_of(input));
    return all;
  }

  Parts with(Parts parts, ScalarRef predicate) const {
    keys.add_filter(parts, predicate);
    return parts;
  }

  Parts operator()(const Scan& scan) const {
    return with(source(scan.table->alias, key_of_number(scan.table->id)), scan.filter);
  }
  Parts operator()(const Generate& op) const { return source(op.generator->name, scalars() + keys.hash(rel->columns)); }
  Parts operator()(const Values&) const { return source("values", scalars() + keys.hash(rel->columns)); }
  Parts operator()(const CteScan& op) const {
    const char* alias = op.attributes.empty() ? "" : keys.build_.info(op.attributes[0].column).qualifier;
    return source(op.cte->name, key_of_name(alias) + key_of_number(op.recursive ? 1 : 0));
  }
  Parts operator()(const With&) const { return keys.parts_of(rel->right()); }
  Parts operator()(const Filter& op) const { return with(inputs(), op.predicate); }
  Parts operator()(const OneOf<Project, Narrow, Window, Sort, Barrier, Lock, Output> auto&) const { return inputs(); }
  Parts operator()(const Modify& op) const { return source(op.write->command); }
  Parts operator()(const OneOf<Join, Apply, IndexApply> auto& op) const {
    Parts parts = inputs();
    keys.add_join(parts, op.kind, op.on, rel->right());
    return parts;
  }
  Parts operator()(const MultiJoin& op) const {
    Parts parts = with(inputs(), op.where);
    for (std::size_t i = 0; i < op.members.size(); ++i)
      keys.add_join(parts, op.members[i].kind, op.members[i].on, rel->inputs[i]);
    return parts;
  }
  Parts operator()(const Aggregate& op) const {
    RelationKey grouping = keys.hash(ColumnSet(op.keys) | op.carried);
    for (const ColumnSet& set : op.grouping_sets) grouping = grouping + combined({keys.hash(set)});
    return source("aggregate", combined({grouping, key_of_number(static_cast<int>(op.phase))}));
  }
  Parts operator()(const ProjectSet&) const { return source("project-set", scalars()); }
  Parts operator()(const Limit&) const { return source("limit", scalars()); }
  Parts operator()(const DistinctOn& op) const { return source("distinct-on", keys.hash(op.keys)); }
  Parts operator()(const SetOp& op) const { return source("set", key_of_number(static_cast<int>(op.kind))); }
  Parts operator()(const RecursiveUnion& op) const { return source(op.cte->name); }
};

const RelationKeys::Parts& RelationKeys::parts_of(Rel rel) {
  if (const Parts* known = slot(parts_, rel->id)) return *known;
  check_interrupts();
  const Parts* parts = make<Parts>(std::visit(PartsOf{*this, rel}, rel->op->data));
  return *(slot(parts_, rel->id) = parts);
}

void RelationKeys::add_filter(Parts& parts, ScalarRef predicate) {
  for (const ScalarRef conjunct : conjuncts(predicate)) {
    if (column_equality(conjunct)) {
      parts.equate(conjunct->columns);
    } else {
      parts.sum = parts.sum + hash(conjunct);
    }
  }
}

void RelationKeys::add_join(Parts& parts, JoinKind kind, ScalarRef on, Rel right) {
  if (kind == JoinKind::inner) return add_filter(parts, on);
  RelationKey condition;
  for (const ScalarRef conjunct : conjuncts(on)) condition = condition + hash(conjunct);
  const RelationKey side = kind == JoinKind::full ? RelationKey() : of(right);
  parts.sum = parts.sum + combined({key_of_number(static_cast<int>(kind)), condition, side});
}

RelationKey RelationKeys::of(const JoinGraph& graph, InputSet set) {
  Parts all;
  const bool is_right_side = graph.is_dependent(set);  // Such a set's first vertex has not been joined yet.
  for (const std::size_t input : set) {
    const JoinGraph::Vertex& vertex = graph.vertex(input);
    all.add(parts_of(vertex.rel));
    if (!is_right_side || input != set.first()) add_join(all, vertex.kind, vertex.on, vertex.rel);
  }
  if (is_right_side || set.is_single()) return finish(all);
  for (const auto& [scalar, inputs] : graph.predicates()) {
    if (inputs.is_subset_of(set)) add_filter(all, scalar);
  }
  for (const JoinGraph::Equivalence& equivalence : graph.equivalences()) {
    if ((equivalence.inputs & set).size() < 2) continue;
    ColumnSet equal;
    for (const auto& [column, input] : equivalence.members) {
      if (set.contains(input)) equal.add(column);
    }
    all.equate(equal);
  }
  return finish(all);
}

RelationKey RelationKeys::finish(const Parts& parts) const {
  RelationKey classes;
  for (const ColumnSet& equal : parts.classes) classes = classes + combined({hash(equal)});
  return combined({parts.sum, classes});
}

RelationKey RelationKeys::hash(ScalarRef scalar) {
  check_interrupts();
  const RelationKey kind = key_of_number(static_cast<int>(scalar->kind));
  if (scalar->is(ScalarKind::column)) return hash(scalar->columns);
  if (scalar->is(ScalarKind::constant)) return combined({kind, {0, scalar->function->digest}});
  RelationKey key = combined({kind, key_of_number(scalar->function != nullptr ? scalar->function->digest : 0)});
  if (scalar->subquery != nullptr)
    key = combined({key, key_of_number(static_cast<int>(scalar->subquery_kind)), of(scalar->subquery)});
  for (const ScalarRef arg : scalar->args) key = combined({key, hash(arg)});
  return key;
}

RelationKey RelationKeys::hash(const ColumnSet& columns) const {
  RelationKey sum;
  for (const ColumnId column : columns)
    sum = sum + combined({key_of_name(build_.info(column).qualifier), key_of_name(build_.info(column).name)});
  return sum;
}

}  // namespace optimizer
