// Makes and interns the columns, scalars, operators and nodes of one planning run.
#pragma once

#include "ir/catalog.h"
#include "ir/node.h"

namespace optimizer {

class Builder {
 public:
  explicit Builder(Catalog& catalog);

  Catalog& catalog() const { return catalog_; }
  // How many scalars and nodes have been made, which is a measure of the work of planning.
  std::size_t size() const;

  ColumnId new_column(Column column);
  ColumnId new_column_like(ColumnId column) { return new_column(info(column)); }
  Item new_item(ScalarRef value, const char* name) { return {new_column({value->type, name}), value}; }
  const Column& info(ColumnId column) const { return *columns_[number(column)].info; }
  const Type& type(ColumnId column) const { return *info(column).type; }

  // Scalars. The boolean ones simplify as far as three-valued logic allows, and keep the order of their arguments.
  ScalarRef column(ColumnId column);
  ScalarRef boolean(bool value) const { return value ? true_ : false_; }
  ScalarRef null(const Type* type);
  ScalarRef bigint(std::int64_t value) { return catalog_.bigint(*this, value); }
  ScalarRef all_of(Span<ScalarRef> predicates) { return connective(ScalarKind::and_of, predicates); }
  ScalarRef any_of(Span<ScalarRef> predicates) { return connective(ScalarKind::or_of, predicates); }
  ScalarRef negate(ScalarRef predicate);
  ScalarRef is_null(ScalarRef value) { return null_test(ScalarKind::is_null, value); }
  ScalarRef is_not_null(ScalarRef value) { return null_test(ScalarKind::is_not_null, value); }
  ScalarRef call(const Function* function, Span<ScalarRef> args);
  ScalarRef builtin(Builtin function, Span<ScalarRef> args) { return catalog_.builtin(*this, function, args); }
  ScalarRef subquery(SubqueryKind kind, const Type* type, Rel output, ScalarRef test = nullptr);

  // Comparisons under the column's own family and collation. Both return null if the family has no such operator.
  ScalarRef compare(Comparison comparison, ColumnId column, ScalarRef value);
  ScalarRef equate(ColumnId a, ColumnId b);  // The same scalar for (b, a).

  // Rebuilds the scalar with other arguments, and folds it if they make it constant.
  ScalarRef with_args(ScalarRef scalar, Span<ScalarRef> args);

  // Relations.
  const Operator* intern(OperatorData data);
  Rel node(const Operator* op, Span<Rel> inputs);
  Rel node(OperatorData data, Span<Rel> inputs = {}) { return node(intern(std::move(data)), inputs); }
  Rel with_inputs(Rel rel, Span<Rel> inputs) { return inputs == rel->inputs ? rel : node(rel->op, inputs); }

  // These return the input itself when there is nothing to do.
  Rel filter(ScalarRef predicate, Rel input);
  Rel filter(Span<ScalarRef> predicates, Rel input) { return filter(all_of(predicates), input); }
  Rel project(Vec<Item> items, Rel input);
  Rel narrow(const ColumnSet& columns, Rel input);

  // An Apply if the right input reads the left, and otherwise a Join.
  Rel join(JoinKind kind, ScalarRef on, Rel left, Rel right);
  Rel distinct(Vec<ColumnId> keys, Rel input) { return node(Aggregate{std::move(keys)}, {input}); }
  Rel one_row() { return node(Values{{}, {Vec<ScalarRef>()}}); }
  Rel no_rows(const ColumnSet& columns) { return node(Values{columns.list(), {}}); }

 private:
  struct Pools;
  struct ColumnEntry {
    const Column* info;
    ScalarRef scalar;
  };

  ScalarRef intern(Scalar scalar);
  ScalarRef connective(ScalarKind kind, Span<ScalarRef> predicates);
  ScalarRef null_test(ScalarKind kind, ScalarRef value);

  Catalog& catalog_;
  Pools* pools_;
  Vec<ColumnEntry> columns_;
  ScalarRef true_;
  ScalarRef false_;
};

}  // namespace optimizer
