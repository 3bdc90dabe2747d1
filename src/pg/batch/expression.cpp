#include "pg/batch/expression.h"

#include "pg/batch/calls.h"
#include "pg/batch/server_evaluation.h"
#include "pg/support/tree_walk.h"

namespace pg::batch {
namespace {

struct VarCollector {
  List** vars;
  bool operator()(Node* node) const {
    if (node != nullptr && IsA(node, Var)) *vars = list_append_unique(*vars, node);
    return node != nullptr && walk_children(node, *this);
  }
};

std::span<Expression*> compile_each(Formula& formula, const List* nodes) {
  const auto parts = new_span<Expression*>(list_length(nodes));
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = formula.compile(nth<Node>(nodes, static_cast<int>(i)));
  return parts;
}

Expression* compile_constant(Formula& formula, const Const* constant) {
  const Vector out = new_vector(formula.workspace.capacity);
  ValueType::of(constant->consttype).store(constant->constvalue, constant->constisnull, out, 0, CurrentMemoryContext);
  fill(out.values[0], out.tags[0], first_rows(formula.workspace.capacity), out);
  return expression_of([=](Selection) { return out; });
}

// An expression that reads no column, such as a Param or `current_setting(...)`, is evaluated once for each batch.
Expression* compile_uniform(Formula& formula, Node* node) {
  Expression* once = evaluate_by_server(formula, node);
  return expression_of([=](Selection rows) {
    const Vector out = once->evaluate(rows.first(std::min<std::size_t>(1, rows.size())));
    if (!rows.empty()) fill(out.values[rows[0]], out.tags[rows[0]], rows, out);
    return out;
  });
}

Expression* compile_connective(Formula& formula, const BoolExpr* node) {
  const auto parts = compile_each(formula, node->args);
  const Vector out = new_vector(formula.workspace.capacity);
  if (node->boolop == NOT_EXPR) {
    return expression_of([=](Selection rows) {
      const Vector in = parts[0]->evaluate(rows);
      for_independent_rows(rows, [=](int row) { out.set(row, in.values[row] == 0, in.tags[row]); });
      return out;
    });
  }
  const bool decisive = node->boolop == OR_EXPR;
  auto* undecided = create<RowList>();
  return expression_of([=](Selection rows) {
    fill(!decisive, plain_tag, rows, out);
    for (std::size_t i = 0; i < parts.size() && !rows.empty(); ++i) {
      const Vector in = parts[i]->evaluate(rows);
      rows = undecided->keep_if(rows, [=](int row) {
        const bool decides = ((in.values[row] != 0) == decisive) & (in.tags[row] == plain_tag);
        out.set(row, decides == decisive, decides ? plain_tag : out.tags[row] | in.tags[row]);
        return !decides;
      });
    }
    return out;
  });
}

Expression* compile_null_test(Formula& formula, const NullTest* node) {
  Expression* argument = formula.compile(as_node(node->arg));
  const Vector out = new_vector(formula.workspace.capacity);
  return expression_of([=, wants_null = node->nulltesttype == IS_NULL](Selection rows) {
    const Vector in = argument->evaluate(rows);
    for_independent_rows(rows, [=](int row) { out.set(row, in.is_null(row) == wants_null); });
    return out;
  });
}

Expression* compile_case(Formula& formula, const CaseExpr* node) {
  List* flat = NIL;
  for (const CaseWhen* branch : each<CaseWhen>(node->args)) flat = lappend(lappend(flat, branch->expr), branch->result);
  const auto parts = compile_each(formula, flat);
  Expression* otherwise = formula.compile(as_node(node->defresult));
  const Vector out = new_vector(formula.workspace.capacity);
  auto* chosen = create<RowList>();
  auto* rest = create<RowList>();
  return expression_of([=](Selection rows) {
    for (std::size_t i = 0; i < parts.size() && !rows.empty(); i += 2) {
      const Vector test = parts[i]->evaluate(rows);
      keep_true(test, rows, *chosen);
      rows = rest->keep_if(rows, [=](int row) { return (test.values[row] == 0) | test.is_null(row); });
      copy(parts[i + 1]->evaluate(*chosen), *chosen, out);
    }
    copy(otherwise->evaluate(rows), rows, out);
    return out;
  });
}

Expression* compile_coalesce(Formula& formula, const CoalesceExpr* node) {
  const auto parts = compile_each(formula, node->args);
  const Vector out = new_vector(formula.workspace.capacity);
  auto* nulls = create<RowList>();
  return expression_of([=](Selection rows) {
    for (std::size_t i = 0; i < parts.size() && !rows.empty(); ++i) {
      copy(parts[i]->evaluate(rows), rows, out);
      rows = nulls->keep_if(rows, [=](int row) { return out.is_null(row); });
    }
    return out;
  });
}

// Null if the node has to go to the server whole.
Expression* compile_node(Formula& formula, Node* node) {
  switch (nodeTag(node)) {
    case T_Var: return expression_of([column = formula.loaded(as<Var>(node))](Selection) { return *column; });
    case T_RelabelType: return formula.compile(as_node(as<RelabelType>(node)->arg));
    case T_BoolExpr: return compile_connective(formula, as<BoolExpr>(node));
    case T_NullTest: return as<NullTest>(node)->argisrow ? nullptr : compile_null_test(formula, as<NullTest>(node));
    case T_CaseExpr: return as<CaseExpr>(node)->arg != nullptr ? nullptr : compile_case(formula, as<CaseExpr>(node));
    case T_CoalesceExpr: return compile_coalesce(formula, as<CoalesceExpr>(node));
    case T_OpExpr: return compile_operator(formula, as<OpExpr>(node));
    case T_FuncExpr: return compile_function(formula, as<FuncExpr>(node));
    case T_ScalarArrayOpExpr: return compile_list_test(formula, as<ScalarArrayOpExpr>(node));
    default: return nullptr;
  }
}

}  // namespace

List* columns_read(Node* node) {
  List* vars = NIL;
  VarCollector{&vars}(node);
  return vars;
}

Formula::Formula(Node* expression, Columns& source, Workspace& workspace)
    : workspace(workspace),
      source_(source),
      vars_(columns_read(expression)),
      loaded_(new_span<Vector>(list_length(vars_))),
      top_(compile(expression)) {}

Expression* Formula::compile(Node* node) {
  check_stack_depth();
  if (IsA(node, Const)) return compile_constant(*this, as<Const>(node));
  if (!contain_var_clause(node)) return compile_uniform(*this, node);
  Expression* compiled = compile_node(*this, node);
  return compiled != nullptr ? compiled : evaluate_by_server(*this, node);
}

const Vector* Formula::loaded(const Var* var) const {
  int index = 0;
  while (!equal(list_nth(vars_, index), var)) ++index;
  return &loaded_[index];
}

// All the columns are asked for first, because the branches of a CASE would ask for them on disjoint rows.
Vector Formula::evaluate(Selection rows) {
  for (std::size_t i = 0; i < loaded_.size(); ++i)
    loaded_[i] = source_.column(nth<Var>(vars_, static_cast<int>(i)), rows);
  return top_->evaluate(rows);
}

Formulas compile_all(const List* expressions, Columns& source, Workspace& workspace) {
  const auto formulas = new_span<Formula*>(list_length(expressions));
  for (int i = 0; i < list_length(expressions); ++i) {
    Node* node = nth<Node>(expressions, i);
    formulas[i] =
        create<Formula>(IsA(node, TargetEntry) ? as_node(as<TargetEntry>(node)->expr) : node, source, workspace);
  }
  return formulas;
}

Selection keep_passing(Formulas conditions, Selection rows, RowList& out) {
  for (std::size_t i = 0; i < conditions.size() && !rows.empty(); ++i)
    rows = keep_true(conditions[i]->evaluate(rows), rows, out);
  return rows;
}

}  // namespace pg::batch
