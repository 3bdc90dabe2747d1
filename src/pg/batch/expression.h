// Evaluates the server's expression trees over batches.
//
// A node of the tree runs as a kernel if it has one, and otherwise through the server, row by row. A branch of CASE,
// COALESCE, AND or OR is evaluated only for the rows that reach it, so it raises no error that the server would not.
// No expression may be volatile.
#pragma once

#include "pg/batch/workspace.h"

namespace pg::batch {

// The columns of the current batch. A column may be made only when it is asked for, and only for the rows that are
// asked for. So within one batch, each request's rows must be among those of all earlier requests, unless that column
// has been asked for already.
class Columns {
 public:
  virtual Vector column(const Var* var, Selection rows) = 0;

 protected:
  ~Columns() = default;
};

// A compiled expression. Its result lasts until its next evaluation or the workspace's next batch.
class Expression {
 public:
  virtual Vector evaluate(Selection rows) = 0;

 protected:
  ~Expression() = default;
};

// Makes an Expression of a lambda.
template <class Evaluate>
Expression* expression_of(Evaluate evaluate) {
  struct Closure final : Expression {
    explicit Closure(Evaluate function) : function(function) {}
    Vector evaluate(Selection rows) override { return function(rows); }
    Evaluate function;
  };
  return create<Closure>(evaluate);
}

// The distinct Vars of an expression or a list, those in aggregate calls included.
List* columns_read(Node* node);

// A whole expression, together with the columns that it reads.
class Formula {
 public:
  Formula(Node* expression, Columns& source, Workspace& workspace);

  Vector evaluate(Selection rows);

  // For the parts of the expression: compiles one, and finds where `evaluate` leaves a column.
  Expression* compile(Node* node);
  const Vector* loaded(const Var* var) const;

  Workspace& workspace;

 private:
  Columns& source_;
  List* vars_;
  std::span<Vector> loaded_;
  Expression* top_;
};

using Formulas = std::span<Formula*>;

// Compiles a list of expressions or of TargetEntries.
Formulas compile_all(const List* expressions, Columns& source, Workspace& workspace);

// The rows that pass all the conditions. Each sees only the rows that have passed those before it.
Selection keep_passing(Formulas conditions, Selection rows, RowList& out);

}  // namespace pg::batch
