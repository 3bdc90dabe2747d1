// The members of ServerCatalog (catalog.h) that convert between the server's expression nodes and the IR's scalars.
#include "pg/catalog/catalog.h"
#include "pg/catalog/function_properties.h"

extern "C" {
#include "common/hashfn.h"
#include "utils/datum.h"
}

namespace pg {
namespace {

std::size_t hash_of(Node* shell) {
  switch (nodeTag(shell)) {
    case T_Const: {
      const auto* constant = as<Const>(shell);
      if (constant->constbyval) return constant->constvalue;
      const Size bytes = datumGetSize(constant->constvalue, false, constant->constlen);
      return hash_bytes(reinterpret_cast<const unsigned char*>(DatumGetPointer(constant->constvalue)),
                        static_cast<int>(bytes));
    }
    case T_Param: return as<Param>(shell)->paramid;
    case T_OpExpr:
    case T_DistinctExpr:
    case T_NullIfExpr: return as<OpExpr>(shell)->opno;
    case T_ScalarArrayOpExpr:
      return 2 * std::size_t{as<ScalarArrayOpExpr>(shell)->opno} + (as<ScalarArrayOpExpr>(shell)->useOr ? 1 : 0);
    case T_RowCompareExpr: return linitial_oid(as<RowCompareExpr>(shell)->opnos);
    case T_BoolExpr: return as<BoolExpr>(shell)->boolop;
    case T_BooleanTest: return as<BooleanTest>(shell)->booltesttype;
    case T_NullTest: return as<NullTest>(shell)->nulltesttype;
    case T_MinMaxExpr: return as<MinMaxExpr>(shell)->op;
    case T_SQLValueFunction: return as<SQLValueFunction>(shell)->op;
    case T_FieldSelect: return as<FieldSelect>(shell)->fieldnum;
    case T_WindowFunc: return as<WindowFunc>(shell)->winfnoid;
    case T_FuncExpr: return as<FuncExpr>(shell)->funcid;
    case T_Aggref: return as<Aggref>(shell)->aggfnoid;
    default: return 0;
  }
}

Node* make_null_test(Node* arg, NullTestType type) {
  NullTest* test = makeNode(NullTest);
  test->arg = as<Expr>(arg);
  test->nulltesttype = type;
  test->location = -1;
  return as_node(test);
}

}  // namespace

Node* ServerCatalog::stand_in(ScalarRef scalar) {
  stood_in_.push_back(scalar);
  Param* param = makeNode(Param);
  param->paramkind = PARAM_SUBLINK;
  param->paramid = -static_cast<int>(stood_in_.size());
  param->paramtype = scalar->type->id;
  param->paramtypmod = scalar->type->modifier;
  param->paramcollid = scalar->type->collation;
  param->location = -1;
  return as_node(param);
}

ScalarRef ServerCatalog::to_scalar(ir::Builder& build, Node* node) {
  return to_scalar(build, node, [](Node*) -> ScalarRef { return nullptr; });
}

ScalarRef ServerCatalog::to_scalar(ir::Builder& build, Node* node, FunctionRef<ScalarRef(Node*)> special) {
  ir::check_interrupts();
  if (IsA(node, Param) && as<Param>(node)->paramid < 0) return stood_in_[-as<Param>(node)->paramid - 1];
  if (const ScalarRef claimed = special(node)) return claimed;

  if (IsA(node, Const)) {
    const auto* constant = as<Const>(node);
    if (constant->constisnull) return build.null(type_of(node));
    if (constant->consttype == BOOLOID) return build.boolean(DatumGetBool(constant->constvalue));
  } else if (IsA(node, NullTest) && !as<NullTest>(node)->argisrow) {
    const ScalarRef arg = to_scalar(build, as_node(as<NullTest>(node)->arg), special);
    return as<NullTest>(node)->nulltesttype == IS_NULL ? build.is_null(arg) : build.is_not_null(arg);
  } else if (IsA(node, BoolExpr)) {
    Vec<ScalarRef> args;
    for (Node* arg : each<Node>(as<BoolExpr>(node)->args)) args.push_back(to_scalar(build, arg, special));
    const BoolExprType connective = as<BoolExpr>(node)->boolop;
    return connective == NOT_EXPR   ? build.negate(args[0])
           : connective == AND_EXPR ? build.all_of(args)
                                    : build.any_of(args);
  }
  return to_call(build, node, special);
}

ScalarRef ServerCatalog::to_call(ir::Builder& build, Node* node, FunctionRef<ScalarRef(Node*)> special) {
  List* children = NIL;
  Node* shell = cut_children(node, &children);
  Vec<ScalarRef> args;
  args.reserve(list_length(children));
  for (Node* child : each<Node>(children)) args.push_back(to_scalar(build, child, special));
  return build.call(function_for(node, shell, args), args);
}

// Returns the interned Function for a node, and creates it on first use.
const ServerFunction* ServerCatalog::function_for(Node* node, Node* shell, Span<ScalarRef> args) {
  const ServerType* result_type = type_of(node);
  // The operand's type is part of the key, because a polymorphic operator's properties depend on it.
  const Oid operand_type = args.empty() ? InvalidOid : args[0]->type->id;
  const int variant = variant_of(node);
  std::size_t hash = hash_of(shell);
  boost::hash_combine(hash, std::tuple(static_cast<int>(nodeTag(shell)), args.size(), result_type));
  for (const Interned& known : functions_[hash]) {
    if (known.function->type == result_type && known.operand_type == operand_type && known.variant == variant &&
        equal(known.function->shell, shell)) {
      return known.function;
    }
  }
  auto* function = ir::make<ServerFunction>(ir::Function{.type = result_type}, shell);
  function->digest = boost::hash_value(std::tuple(hash_of(shell), static_cast<int>(nodeTag(shell)), result_type->id));
  // Records the plan's dependencies. This also fills in an operator's `opfuncid`, which the executor expects.
  extract_query_dependencies_walker(shell, root_);
  find_properties(*this, root_, node, args, *function);
  const auto note_call = [](Oid id, void* calls) noexcept {
    *static_cast<List**>(calls) = list_append_unique_oid(*static_cast<List**>(calls), id);
    return false;
  };
  check_functions_in_node(node, note_call, &called_functions_);
  // A volatile function is never shared between calls: two calls of random() are two different values.
  if (!function->features.has(Features::is_volatile)) functions_[hash].push_back({function, operand_type, variant});
  return function;
}

Node* ServerCatalog::to_node(ScalarRef scalar, FunctionRef<Node*(ScalarRef)> special) {
  ir::check_interrupts();
  if (scalar->is(ScalarKind::column) || scalar->is(ScalarKind::subquery)) return special(scalar);
  Vec<Node*> args;
  args.reserve(scalar->args.size());
  for (const ScalarRef arg : scalar->args) args.push_back(to_node(arg, special));
  const auto connective = [&](BoolExprType type) {
    List* list = NIL;
    for (Node* arg : args) list = lappend(list, arg);
    return as_node(makeBoolExpr(type, list, -1));
  };
  switch (scalar->kind) {
    case ScalarKind::true_value:
    case ScalarKind::false_value: return makeBoolConst(scalar->is(ScalarKind::true_value), false);
    case ScalarKind::null_value:
      return as_node(makeNullConst(scalar->type->id, scalar->type->modifier, scalar->type->collation));
    case ScalarKind::and_of: return connective(AND_EXPR);
    case ScalarKind::or_of: return connective(OR_EXPR);
    case ScalarKind::not_of: return connective(NOT_EXPR);
    case ScalarKind::is_null: return make_null_test(args[0], IS_NULL);
    case ScalarKind::is_not_null: return make_null_test(args[0], IS_NOT_NULL);
    default: return fill_slots(shell_of(scalar->function), args);
  }
}

}  // namespace pg
