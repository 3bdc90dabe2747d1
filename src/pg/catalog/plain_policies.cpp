#include "pg/catalog/plain_policies.h"

#include "pg/support/tree_walk.h"

extern "C" {
#include "access/stratnum.h"
#include "access/table.h"
#include "rewrite/rowsecurity.h"
#include "utils/acl.h"
#include "utils/rel.h"
}

namespace pg {
namespace {

// Collects the Vars by which a policy reads its own table, in subqueries too.
struct OwnVarLister {
  List** vars;
  Index depth = 0;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Var) && as<Var>(node)->varlevelsup == depth) *vars = lappend(*vars, node);
    return IsA(node, Query) ? walk_query(as<Query>(node), OwnVarLister{vars, depth + 1}) : walk_children(node, *this);
  }
};

List* own_vars(Node* policy) {
  List* vars = NIL;
  OwnVarLister{&vars}(policy);
  return vars;
}

void add_attributes(Node* policy, Vec<int>& attributes) {
  for (const Var* var : each<Var>(own_vars(policy))) {
    if (!ir::contains(attributes, var->varattno)) attributes.push_back(var->varattno);
  }
}

void add_constants(Statement& statement, Node* policy, Vec<int>& attributes) {
  ir::check_interrupts();
  if (is_andclause(policy)) {
    for (Node* conjunct : each<Node>(as<BoolExpr>(policy)->args)) add_constants(statement, conjunct, attributes);
  }
  const auto* test = as<OpExpr>(policy);
  if (!IsA(policy, OpExpr) || list_length(test->args) != 2 || op_volatile(test->opno) != 'i') return;
  for (const int side : {0, 1}) {
    Node* operand = nth<Node>(test->args, side);
    if (IsA(operand, RelabelType)) operand = as_node(as<RelabelType>(operand)->arg);
    if (!IsA(operand, Var) || own_vars(nth<Node>(test->args, 1 - side)) != NIL) continue;
    const ServerType* type = statement.catalog.type_of(operand);
    if (get_op_opfamily_strategy(test->opno, type->family) == BTEqualStrategyNumber &&
        test->inputcollid == type->collation)
      attributes.push_back(as<Var>(operand)->varattno);
  }
}

}  // namespace

void note_plain_policies(Statement& statement, ServerTable& table) {
  if (table.features.has(Features::is_volatile)) return;
  add_attributes(as_node(table.entry->securityQuals), table.policy_attributes);
  table.has_plain_policies = std::ranges::all_of(table.policy_attributes, [&](int attribute) {
    return attribute > 0 && table.virtual_column(attribute, 1) == nullptr;
  });
  for (Node* policy : each<Node>(table.entry->securityQuals)) add_constants(statement, policy, table.policy_constants);
}

List* renumbered_policies(const ServerTable& table, Span<int> numbers) {
  List* policies = deep_copy(table.entry->securityQuals);
  for (Var* var : each<Var>(own_vars(as_node(policies)))) {
    var->varattno = static_cast<AttrNumber>(numbers[ir::index_of(table.policy_attributes, var->varattno)]);
    var->varnosyn = var->varno;
    var->varattnosyn = var->varattno;
  }
  return policies;
}

Vec<int> attributes_of_all_policies(Oid table) {
  Relation relation = table_open(table, NoLock);
  List* conditions = NIL;
  if (relation->rd_rel->relrowsecurity && relation->rd_rsdesc != nullptr) {
    for (const RowSecurityPolicy* policy : each<RowSecurityPolicy>(relation->rd_rsdesc->policies)) {
      if (policy->polcmd == '*' || policy->polcmd == ACL_SELECT_CHR)
        conditions = lappend(conditions, deep_copy(policy->qual));
    }
  }
  table_close(relation, NoLock);
  Vec<int> attributes;
  add_attributes(as_node(conditions), attributes);
  return attributes;
}

}  // namespace pg
