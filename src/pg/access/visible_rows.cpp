#include "pg/access/visible_rows.h"

#include "pg/support/error_kinds.h"
#include "pg/support/rights.h"

extern "C" {
#include "access/xact.h"
#include "rewrite/rewriteManip.h"
#include "utils/acl.h"
#include "utils/resowner.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"
}

namespace pg {
namespace {

// Evaluates the stable parts of the policies, such as `current_setting('app.tenant')::int`. Returns null if they raise
// an error: that is left to the executor, which may never reach the scan.
List* evaluate_stable_parts(PlannerInfo* root, List* policies) {
  if (IsInParallelMode()) return NIL;  // No subtransaction can start there.
  List* evaluated = NIL;
  ErrorData* error =
      run_or_roll_back([&] { evaluated = as<List>(estimate_expression_value(root, as_node(policies))); });
  return succeeded_or_rethrow(error) ? evaluated : NIL;
}

// The table's policies as cheap and leakproof conditions on its stored columns, or null if they are anything else. They
// come from the range table: the server's conditions for the scan may have the query's constant in a policy's place.
List* testable_policies(PlannerInfo* root, const ServerTable& table, const ir::CostParameters& costs) {
  Node* written = as_node(table.entry->securityQuals);
  if (table.has_virtual_columns || checkExprHasSubLink(written) || contain_volatile_functions(written)) return NIL;
  for (const Var* column : each<Var>(pull_var_clause(written, 0))) {
    if (column->varattno <= 0) return NIL;
  }
  List* policies = deep_copy(table.entry->securityQuals);
  policies = contain_mutable_functions(written) ? evaluate_stable_parts(root, policies)
                                                : as<List>(eval_const_expressions(root, as_node(policies)));
  if (contain_mutable_functions(as_node(policies)) || contain_leaked_vars(as_node(policies))) return NIL;
  QualCost cost;
  cost_qual_eval(&cost, policies, root);
  return is_cheap_to_test(cost.per_tuple, costs) ? policies : NIL;
}

}  // namespace

std::optional<RowTest> visibility_test(PlannerInfo* root, const ServerTable& table, const ir::CostParameters& costs) {
  // Under SERIALIZABLE a read can cause a serialization conflict.
  if (!ActiveSnapshotSet() || IsolationIsSerializable() ||
      pg_class_aclcheck(table.id, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
    return std::nullopt;
  const bool is_restricted = check_enable_rls(table.id, InvalidOid, /*noError=*/true) == RLS_ENABLED;
  if (!is_restricted && table.entry->securityQuals == NIL) return RowTest(NIL);
  // Behind a view, the entry has the policies of the view's owner, which may show more than the user's.
  if (!is_restricted || (OidIsValid(table.read_as) && table.read_as != GetUserId())) return std::nullopt;
  List* policies = testable_policies(root, table, costs);
  return policies == NIL ? std::nullopt : std::optional(RowTest(policies));
}

}  // namespace pg
