#include "interpreter.h"

#include <algorithm>

#include "base/interrupt.h"

namespace optimizer {
namespace {

using Rows = std::vector<Row>;

Row merged(Row row, const Row& more) {
  row.insert(more.begin(), more.end());
  return row;
}

Row nulls(const ColumnSet& columns) {
  Row row;
  for (const ColumnId column : columns) row[column] = std::nullopt;
  return row;
}

// A boolean is zero or one. Reading a column that is not there throws.
Cell evaluate(ScalarRef scalar, const Row& row) {
  std::vector<Cell> args;
  for (const ScalarRef arg : scalar->args) args.push_back(evaluate(arg, row));
  const bool has_null = contains(args, Cell());
  switch (scalar->kind) {
    case ScalarKind::column: return row.at(scalar->column);
    case ScalarKind::true_value: return 1;
    case ScalarKind::constant: return scalar->function->integer;
    case ScalarKind::is_null: return has_null;
    case ScalarKind::and_of: return contains(args, Cell(0)) ? Cell(0) : has_null ? Cell() : Cell(1);
    case ScalarKind::or_of: return contains(args, Cell(1)) ? Cell(1) : has_null ? Cell() : Cell(0);
    case ScalarKind::comparison:
      if (has_null) return std::nullopt;
      if (scalar->function->comparison == Comparison::equal) return args[0] == args[1];
      if (scalar->function->comparison == Comparison::less) return args[0] < args[1];
      [[fallthrough]];
    default: throw InternalError{"the interpreter does not know this scalar"};
  }
}

class Interpreter {
 public:
  explicit Interpreter(const TableRows& tables) : tables_(tables) {}

  Rows run(Rel rel, const Row& outer) const {
    if (const auto* op = rel->try_as<Scan>()) return filter(scan(*op), op->filter, outer);
    Rows rows = run(rel->input(), outer);
    if (const auto* op = rel->try_as<Filter>()) return filter(rows, op->predicate, outer);
    if (const auto op = as_any_join(rel)) return join(rows, rel->left()->columns, *op, rel->right(), outer);
    const auto& multi = rel->as<MultiJoin>();
    for (std::size_t i = 1; i < rel->inputs.size(); ++i) rows = join(rows, {}, multi.members[i], rel->inputs[i], outer);
    return filter(rows, multi.where, outer);
  }

 private:
  Rows scan(const Scan& op) const {
    Rows rows;
    for (const std::vector<Cell>& cells : tables_.at(op.table)) {
      Row& row = rows.emplace_back();
      for (const auto& [column, number] : op.attributes) row[column] = cells[number];
    }
    return rows;
  }

  static Rows filter(Rows rows, ScalarRef predicate, const Row& outer) {
    std::erase_if(rows, [&](const Row& row) { return evaluate(predicate, merged(row, outer)) != 1; });
    return rows;
  }

  Rows join(const Rows& left, const ColumnSet& left_columns, JoinMember op, Rel right, const Row& outer) const {
    const bool pads = op.kind == JoinKind::left || op.kind == JoinKind::full;
    Rows result;
    Rows unmatched = op.kind == JoinKind::full ? run(right, outer) : Rows();
    for (const Row& row : left) {
      const Row visible = merged(row, outer);
      const Rows matches = filter(run(right, visible), op.on, visible);
      std::erase_if(unmatched, [&](const Row& other) { return contains(matches, other); });
      if (!returns_right(op.kind)) {
        if (matches.empty() == (op.kind == JoinKind::anti)) result.push_back(row);
        continue;
      }
      for (const Row& match : matches) result.push_back(merged(row, match));
      if (matches.empty() && pads) result.push_back(merged(row, nulls(right->columns)));
    }
    for (const Row& row : unmatched) result.push_back(merged(row, nulls(left_columns)));
    return result;
  }

  const TableRows& tables_;
};

}  // namespace

std::vector<Row> interpret(const TableRows& tables, Rel tree) {
  Rows rows = Interpreter(tables).run(tree, {});
  std::ranges::sort(rows);
  return rows;
}

}  // namespace optimizer
