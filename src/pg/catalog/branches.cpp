// ServerProver::branches (prover.h): takes a conditional expression apart into its values and their conditions.
#include "pg/catalog/calculator.h"

extern "C" {
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

bool is_case_operand(ScalarRef scalar) {
  return scalar->is(ScalarKind::call) && IsA(shell_of(scalar->function), CaseTestExpr);
}

bool holds_case_operand(ScalarRef scalar) {
  ir::check_interrupts();
  return is_case_operand(scalar) || std::ranges::any_of(scalar->args, holds_case_operand);
}

// A WHEN of `CASE operand WHEN ...` compares a placeholder, perhaps under casts, with its value. This puts the operand
// in its place.
ScalarRef with_case_operand(ir::Builder& build, ScalarRef test, ScalarRef operand) {
  if (is_case_operand(test)) return operand;
  if (test->args.empty()) return test;
  ir::check_interrupts();
  Vec<ScalarRef> args = ir::to_vec(test->args);
  args[0] = with_case_operand(build, args[0], operand);
  return build.with_args(test, args);
}

// The arguments of a CASE are its operand if it has one, each WHEN and its THEN, and the ELSE.
Vec<ir::Branch> branches_of_case(ir::Builder& build, Span<ScalarRef> args, bool has_operand) {
  Vec<ir::Branch> branches;
  Vec<ScalarRef> earlier;
  for (std::size_t i = has_operand ? 1 : 0; i + 1 < args.size(); i += 2) {
    const ScalarRef condition = has_operand ? with_case_operand(build, args[i], args[0]) : args[i];
    if (has_operand && holds_case_operand(condition)) return {};
    branches.push_back({earlier, condition, args[i + 1]});
    earlier.push_back(condition);
  }
  branches.push_back({earlier, build.boolean(true), args.back()});
  return branches;
}

// The parser casts the arguments of a COALESCE to their common type. These casts give null only for null.
ScalarRef without_widening(ScalarRef value) {
  const bool widens =
      ir::contains(Span<Oid>{F_TIMESTAMP_DATE, F_TIMESTAMPTZ_DATE, F_TIMESTAMPTZ_TIMESTAMP, F_INT4_INT2, F_INT8_INT2,
                             F_INT8_INT4, F_NUMERIC_INT4, F_NUMERIC_INT8, F_FLOAT8_INT4, F_FLOAT8_NUMERIC},
                   function_of(value));
  return widens ? value->args[0] : value;
}

Vec<ir::Branch> branches_of_coalesce(ir::Builder& build, Span<ScalarRef> args) {
  Vec<ir::Branch> branches;
  Vec<ScalarRef> earlier;
  for (const ScalarRef arg : args) {
    const bool is_last = branches.size() + 1 == args.size();
    const ScalarRef has_value = build.is_not_null(without_widening(arg));
    branches.push_back({earlier, is_last ? build.boolean(true) : has_value, arg});
    earlier.push_back(has_value);
  }
  return branches;
}

// GREATEST or LEAST returns an argument that no other `beats`.
Vec<ir::Branch> branches_of_extreme(ir::Builder& build, Span<ScalarRef> args, ir::Comparison beats, Oid collation) {
  Vec<ir::Branch> branches;
  for (const ScalarRef arg : args) {
    ir::Branch& branch = branches.emplace_back(ir::Branch{{}, build.boolean(true), arg});
    // A comparison of two columns would help no index.
    for (const ScalarRef rival : arg->columns.empty() ? args : Span<ScalarRef>()) {
      if (rival->columns.empty() || rival->type->collation != collation) continue;
      if (const ScalarRef wins = build.catalog().compare(build, beats, rival, arg)) branch.passed_over.push_back(wins);
    }
  }
  return branches;
}

// The most arguments of an expression that is taken apart. Each branch lists the conditions of all those before it.
constexpr std::size_t most_branch_arguments = 64;

}  // namespace

Vec<ir::Branch> ServerProver::branches(ir::Builder& build, ScalarRef scalar) {
  if (!scalar->is(ScalarKind::call) || scalar->args.size() > most_branch_arguments) return {};
  const Span<ScalarRef> args = scalar->args;
  const Node* shell = shell_of(scalar->function);
  switch (nodeTag(shell)) {
    case T_CaseExpr: return branches_of_case(build, args, as<CaseExpr>(shell)->arg != nullptr);
    case T_CoalesceExpr: return branches_of_coalesce(build, args);
    case T_MinMaxExpr: {
      const auto* extreme = as<MinMaxExpr>(shell);
      return branches_of_extreme(build, args, extreme->op == IS_LEAST ? ir::Comparison::less : ir::Comparison::greater,
                                 extreme->inputcollid);
    }
    case T_NullIfExpr: {
      const auto* test = as<NullIfExpr>(shell);
      const ScalarRef is_same = catalog_.to_scalar(
          build, as_node(make_opclause(test->opno, BOOLOID, false, as<Expr>(catalog_.stand_in(args[0])),
                                       as<Expr>(catalog_.stand_in(args[1])), InvalidOid, test->inputcollid)));
      return {{{}, is_same, build.null(scalar->type)}, {{is_same}, build.boolean(true), args[0]}};
    }
    default: return {};
  }
}

}  // namespace pg
