#include "ir/rewrite.h"

#include "base/hash_map.h"
#include "base/interrupt.h"
#include "ir/fields.h"
#include "ir/predicate.h"

namespace optimizer {
namespace {

Vec<ScalarRef> mapped_args(ScalarRef scalar, FunctionRef<ScalarRef(ScalarRef)> map) {
  check_interrupts();
  Vec<ScalarRef> args = to_vec(scalar->args);
  for (ScalarRef& arg : args) arg = map(arg);
  return args;
}

ScalarRef rebuild_subquery(Builder& build, ScalarRef scalar, Rel output, Span<ScalarRef> args) {
  return build.subquery(scalar->subquery_kind, scalar->type, output, args.empty() ? nullptr : args[0]);
}

class Substitution {
 public:
  Substitution(Builder& build, Span<Item> items) : build_(build), items_(items), columns_(columns_of(items)) {}

  ScalarRef operator()(ScalarRef scalar) const {
    if (!scalar->columns.intersects(columns_)) return scalar;
    if (scalar->is(ScalarKind::column)) {
      for (const Item& item : items_) {
        if (item.column == scalar->column) return item.value;
      }
    }
    const Vec<ScalarRef> args = mapped_args(scalar, *this);
    if (scalar->subquery == nullptr) return build_.with_args(scalar, args);
    return rebuild_subquery(build_, scalar, (*this)(scalar->subquery), args);
  }

  Rel operator()(Rel rel) const {
    if (!rel->outer.intersects(columns_)) return rel;
    rel = map_inputs(build_, rel, *this);
    return rel->op->reads.intersects(columns_) ? map_scalars(build_, rel, *this) : rel;
  }

 private:
  Builder& build_;
  Span<Item> items_;
  ColumnSet columns_;
};

class Copier {
 public:
  Copier(Builder& build, const ColumnSet& outer) : build_(build), outer_(outer) {}

  ColumnId column(ColumnId original) {
    if (outer_.contains(original)) return original;
    if (const auto found = copies_.find(original); found != copies_.end()) return found->second;
    return copies_[original] = build_.new_column_like(original);
  }

  ScalarRef scalar(ScalarRef original) {
    if (original->is(ScalarKind::column)) return build_.column(column(original->column));
    // An uncorrelated subquery is left shared: it is one value for the whole statement.
    if (original->columns.empty() && !original->has(Features::has_subplan)) return original;
    const Vec<ScalarRef> args = mapped_args(original, [&](ScalarRef arg) { return scalar(arg); });
    if (original->subquery == nullptr) return build_.with_args(original, args);
    return rebuild_subquery(build_, original, tree(original->subquery), args);
  }

  Rel tree(Rel original) {
    Vec<Rel> inputs = to_vec(original->inputs);
    check_interrupts();
    for (Rel& input : inputs) input = tree(input);
    OperatorData data = map_columns(original->op->data, [&](ColumnId id) { return column(id); });
    return build_.node(map_scalars(std::move(data), [&](ScalarRef s) { return scalar(s); }), inputs);
  }

 private:
  Builder& build_;
  ColumnSet outer_;
  HashMap<ColumnId, ColumnId> copies_;
};

// Computes `shape_digest`. A column is hashed by its order of first appearance rather than by its id.
class ShapeHasher {
 public:
  explicit ShapeHasher(const ColumnSet& outer) : outer_(outer) {}

  std::size_t column(ColumnId id) {
    if (outer_.contains(id)) return ~std::size_t{number(id)};
    return positions_.try_emplace(id, positions_.size()).first->second;
  }

  std::size_t scalar(ScalarRef value) {
    check_interrupts();
    std::size_t hash = value->is(ScalarKind::column) ? column(value->column) : 0;
    boost::hash_combine(hash, std::tuple(value->kind, value->subquery_kind, value->function));
    if (value->subquery != nullptr) boost::hash_combine(hash, tree(value->subquery));
    for (const ScalarRef arg : value->args) boost::hash_combine(hash, scalar(arg));
    return hash;
  }

  std::size_t tree(Rel rel) {
    check_interrupts();
    std::size_t hash = 0;
    for (const Rel input : rel->inputs) boost::hash_combine(hash, tree(input));
    const auto on_column = [&](ColumnId id) { return column(id); };
    boost::hash_combine(hash, hash_fields(rel->op->data, on_column, [&](ScalarRef s) { return scalar(s); }));
    return hash;
  }

 private:
  ColumnSet outer_;
  HashMap<ColumnId, std::size_t> positions_;
};

}  // namespace

ScalarRef substitute(Builder& build, ScalarRef scalar, Span<Item> items) { return Substitution(build, items)(scalar); }

OperatorData substitute(Builder& build, OperatorData data, Span<Item> items) {
  return map_scalars(std::move(data), Substitution(build, items));
}

Rel substitute(Builder& build, Rel rel, Span<Item> items) { return Substitution(build, items)(rel); }

ScalarRef map_args(Builder& build, ScalarRef scalar, FunctionRef<ScalarRef(ScalarRef)> map) {
  return build.with_args(scalar, mapped_args(scalar, map));
}

ScalarRef replace(Builder& build, ScalarRef scalar, ScalarRef from, ScalarRef to) {
  if (scalar == from) return to;
  return map_args(build, scalar, [&](ScalarRef arg) { return replace(build, arg, from, to); });
}

ScalarRef map_subqueries(Builder& build, ScalarRef scalar, FunctionRef<Rel(Rel)> map) {
  if (!scalar->has(Features::has_subquery)) return scalar;
  const Vec<ScalarRef> args = mapped_args(scalar, [&](ScalarRef arg) { return map_subqueries(build, arg, map); });
  if (scalar->subquery == nullptr) return build.with_args(scalar, args);
  return rebuild_subquery(build, scalar, map(scalar->subquery), args);
}

Rel map_subqueries(Builder& build, Rel rel, FunctionRef<Rel(Rel)> map) {
  if (!rel->op->features.has(Features::has_subquery)) return rel;
  return map_scalars(build, rel, [&](ScalarRef scalar) { return map_subqueries(build, scalar, map); });
}

Rel map_scalars(Builder& build, Rel rel, FunctionRef<ScalarRef(ScalarRef)> map) {
  return build.node(map_scalars(rel->op->data, map), rel->inputs);
}

Rel map_inputs(Builder& build, Rel rel, FunctionRef<Rel(Rel)> map) {
  check_interrupts();
  Vec<Rel> inputs = to_vec(rel->inputs);
  for (Rel& input : inputs) input = map(input);
  return build.with_inputs(rel, inputs);
}

void visit_subqueries(ScalarRef scalar, FunctionRef<void(ScalarRef)> visit) {
  if (!scalar->has(Features::has_subquery)) return;
  check_interrupts();
  for (const ScalarRef arg : scalar->args) visit_subqueries(arg, visit);
  if (scalar->subquery != nullptr) visit(scalar);
}

Vec<const Cte*> needed_ctes(Rel rel) {
  if (!rel->has(Features::reads_cte)) return {};
  check_interrupts();
  Vec<const Cte*> needed;
  if (const auto* scan = rel->try_as<CteScan>(); scan != nullptr && !scan->recursive) needed.push_back(scan->cte);
  for (const Rel input : rel->inputs) append(needed, needed_ctes(input));
  for (const ScalarRef scalar : rel->op->scalars)
    visit_subqueries(scalar, [&](ScalarRef found) { append(needed, needed_ctes(found->subquery)); });
  if (const auto* with = rel->try_as<With>()) std::erase(needed, with->cte);
  return needed;
}

ColumnId Copy::of(ColumnId original) const {
  for (const Item& item : renamed) {
    if (item.column == original) return item.value->column;
  }
  throw InternalError{"a copied tree lacks a column"};
}

Copy copy_tree(Builder& build, Rel rel) {
  Copier copier(build, rel->outer);
  Copy copy{copier.tree(rel), {}};
  for (const ColumnId column : rel->columns) copy.renamed.push_back({column, build.column(copier.column(column))});
  return copy;
}

void UnionBuilder::add_copy(Rel arm, Span<ColumnId> columns) {
  const Copy copy = copy_tree(build_, arm);
  arms_.push_back(copy.rel);
  op_.input_columns.emplace_back();
  for (const ColumnId column : columns) op_.input_columns.back().push_back(copy.of(column));
}

Rel UnionBuilder::finish() {
  if (arms_.size() > 1) return build_.node(op_, arms_);
  Vec<Item> renaming;
  for (std::size_t i = 0; i < op_.columns.size(); ++i)
    renaming.push_back({op_.columns[i], build_.column(op_.input_columns[0][i])});
  return build_.project(std::move(renaming), arms_[0]);
}

ScalarRef copy_subquery(Builder& build, ScalarRef subquery) {
  const Copy copy = copy_tree(build, subquery->subquery);
  return rebuild_subquery(build, subquery, copy.rel, mapped_args(subquery, Substitution(build, copy.renamed)));
}

std::size_t shape_digest(Rel rel) { return ShapeHasher(rel->outer).tree(rel); }

ScalarRef implied_filter(Builder& build, ScalarRef predicate, const ColumnSet& columns, unsigned left_out) {
  // A wide OR is skipped: the server takes quadratic time to match the implied filter and the original with indexes.
  constexpr std::size_t most_arms = 100;
  if (!predicate->columns.intersects(columns) || disjuncts(predicate).size() > most_arms) return build.boolean(true);
  if (predicate->is(ScalarKind::and_of) || predicate->is(ScalarKind::or_of)) {
    return map_args(build, predicate, [&](ScalarRef arg) { return implied_filter(build, arg, columns, left_out); });
  }
  const bool usable = !predicate->has(Features::is_volatile | Features::has_subplan | left_out);
  return usable && predicate->columns.is_subset_of(columns) ? predicate : build.boolean(true);
}

Split split_conjuncts(ScalarRef predicate, FunctionRef<bool(ScalarRef)> choose) {
  Split split;
  for (const ScalarRef conjunct : conjuncts(predicate))
    (choose(conjunct) ? split.chosen : split.rest).push_back(conjunct);
  return split;
}

bool can_replace_by_nulls(const Builder& build, const ColumnSet& columns) {
  for (const ColumnId column : columns) {
    if (build.type(column).is_anonymous_record) return false;
  }
  return true;
}

ScalarRef when(Builder& build, ScalarRef condition, ScalarRef value) {
  return condition->is(ScalarKind::true_value) ? value : build.builtin(Builtin::when, {condition, value});
}

ScalarRef is_not_true(Builder& build, ScalarRef predicate) {
  return build.negate(
      is_never_null(predicate, {}) ? predicate : build.builtin(Builtin::coalesce, {predicate, build.boolean(false)}));
}

// The error comes from a subquery over two dummy rows.
ScalarRef only_value(Builder& build, ColumnId column, ColumnId count) {
  const ScalarRef too_many = build.compare(Comparison::greater, count, build.bigint(1));
  const Type* type = &build.type(column);
  const ColumnId nothing = build.new_column({type, "nothing"});
  const Rel two_rows = build.node(Values{{nothing}, {{build.null(type)}, {build.null(type)}}});
  const ScalarRef error =
      build.subquery(SubqueryKind::value, type, build.node(Output{{nothing}}, {build.filter(too_many, two_rows)}));
  return build.builtin(Builtin::coalesce, {when(build, too_many, error), build.column(column)});
}

Vec<Item> merge_attributes(Builder& build, Vec<Attribute>& attributes, Span<Attribute> others) {
  Vec<Item> counterparts;
  for (const auto& [column, number] : others) {
    auto own = std::ranges::find(attributes, number, &Attribute::number);
    if (own == attributes.end()) own = attributes.insert(own, {build.new_column_like(column), number});
    counterparts.push_back({column, build.column(own->column)});
  }
  return counterparts;
}

}  // namespace optimizer
