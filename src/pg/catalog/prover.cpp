#include "pg/catalog/prover.h"

#include "pg/catalog/table.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_amop.h"
#include "utils/array.h"
#include "utils/catcache.h"
#include "utils/rel.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// Converts predicates to nodes for the server's prover, and leaves out those that are not immutable. The prover assumes
// that two equal calls have equal results.
List* provable(Span<ScalarRef> predicates) {
  const auto variable = [](ScalarRef column) {
    const ir::Type& type = *column->type;
    return as_node(makeVar(static_cast<int>(number(column->column)) + 1, 1, type.id, type.modifier, type.collation, 0));
  };
  List* nodes = NIL;
  for (const ScalarRef predicate : predicates) {
    if (!predicate->has(Features::is_mutable)) nodes = lappend(nodes, ServerCatalog::to_node(predicate, variable));
  }
  return nodes;
}

// Finds calls of functions that are not built in. A CHECK with such a call is not trusted, because the function may
// have been replaced since the stored rows passed the check.
struct UserFunctionFinder {
  bool operator()(Node* node) const {
    const auto is_users = [](Oid function, void*) noexcept { return function >= FirstGenbkiObjectId; };
    return node != nullptr && (check_functions_in_node(node, is_users, nullptr) || walk_children(node, *this));
  }
};

bool is_ordering_operator(Oid id) {
  CatCList* members = SearchSysCacheList1(AMOPOPID, ObjectIdGetDatum(id));
  bool orders = false;
  for (int i = 0; i < members->n_members; ++i)
    orders |= as<FormData_pg_amop>(GETSTRUCT(&members->members[i]->tuple))->amoppurpose == AMOP_ORDER;
  ReleaseSysCacheList(members);
  return orders;
}

}  // namespace

bool ServerProver::implies(Span<ScalarRef> premises, ScalarRef predicate) {
  List* claim = provable({predicate});
  return claim != NIL && predicate_implied_by(claim, provable(premises), false);
}

bool ServerProver::excludes(Span<ScalarRef> premises, ScalarRef predicate) {
  return predicate_refuted_by(provable({predicate}), provable(premises), true);
}

bool ServerProver::violates(Span<ScalarRef> premises, ScalarRef constraint) {
  return predicate_refuted_by(provable({constraint}), provable(premises), false);
}

bool ServerProver::lists_no_null(ScalarRef in_list) {
  const ScalarRef list = in_list->args[1];
  return list->is(ScalarKind::constant) &&
         !array_contains_nulls(DatumGetArrayTypeP(as<Const>(shell_of(list->function))->constvalue));
}

List* ServerProver::constraints_of(Oid table) {
  if (const auto known = constraints_.find(table); known != constraints_.end()) return known->second;
  Relation relation = table_open(table, NoLock);
  const TupleConstr* all = RelationGetDescr(relation)->constr;
  List* stored = NIL;
  for (int i = 0; all != nullptr && i < all->num_check; ++i) {
    // This also skips a NOT ENFORCED constraint, which is never marked valid.
    if (all->check[i].ccvalid) stored = lappend(stored, stringToNode(all->check[i].ccbin));
  }
  table_close(relation, NoLock);
  List* constraints = NIL;
  for (Node* check : each<Node>(stored)) {
    if (UserFunctionFinder{}(check)) continue;
    Expr* folded = canonicalize_qual(as<Expr>(eval_const_expressions(nullptr, check)), true);
    constraints = list_concat(constraints, make_ands_implicit(folded));
  }
  return constraints_[table] = constraints;
}

ScalarRef ServerProver::over_scan(ir::Builder& build, const ir::Scan& scan, Node* expression) {
  bool is_complete = true;
  const ScalarRef scalar = catalog_.to_scalar(build, expression, [&](Node* node) -> ScalarRef {
    if (!IsA(node, Var)) return nullptr;
    const auto attribute = std::ranges::find(scan.attributes, as<Var>(node)->varattno, &ir::Attribute::number);
    is_complete &= attribute != scan.attributes.end();
    return is_complete ? build.column(attribute->column) : build.null(catalog_.type_of(node));
  });
  return is_complete ? scalar : nullptr;
}

Vec<ScalarRef> ServerProver::checks(ir::Builder& build, const ir::Scan& scan) {
  Vec<ScalarRef> found;
  for (Node* constraint : each<Node>(constraints_of(scan.table->id))) {
    if (const ScalarRef check = over_scan(build, scan, constraint)) found.push_back(check);
  }
  return found;
}

bool ServerProver::is_index_key(ir::Builder& build, const ir::Scan& scan, ScalarRef value) {
  const Node* shell = value->is(ScalarKind::call) ? shell_of(value->function) : nullptr;
  if (shell != nullptr && IsA(shell, OpExpr) && is_ordering_operator(as<OpExpr>(shell)->opno))
    return std::ranges::none_of(value->args, [](ScalarRef arg) { return arg->has(Features::fallible); });
  return std::ranges::any_of(server_table(scan.table).index_expressions,
                             [&](Node* key) { return over_scan(build, scan, key) == value; });
}

}  // namespace pg
