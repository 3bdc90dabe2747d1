// Also defines TableAccess::fixed_columns (table_access.h).
#include "pg/access/fixed_columns.h"

#include "pg/access/extended_statistics.h"
#include "pg/access/table_access.h"

extern "C" {
#include "optimizer/pathnode.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

// A condition on one column. `value` is what it equates the column with, or null for any other condition.
struct ColumnTest {
  Var* column = nullptr;
  Node* value = nullptr;
  bool is_list = false;
};

Var* as_plain_column(Node* node) {
  while (IsA(node, RelabelType)) node = as_node(as<RelabelType>(node)->arg);
  return IsA(node, Var) && as<Var>(node)->varattno > 0 ? as<Var>(node) : nullptr;
}

// Matches an equality or an IN list. The column is null for any other condition.
ColumnTest as_equality(const RestrictInfo* info) {
  if (is_opclause(info->clause)) {
    const auto* call = as<OpExpr>(info->clause);
    if (list_length(call->args) != 2) return {};
    // An operator that can be merged is an equality and is not volatile, but a partition's conditions lack that mark.
    if (info->mergeopfamilies == NIL &&
        (get_oprrest(call->opno) != F_EQSEL || contain_volatile_functions(as_node(call))))
      return {};
    Node* left = get_leftop(info->clause);
    Node* right = get_rightop(info->clause);
    if (bms_is_empty(info->right_relids)) return {as_plain_column(left), right};
    if (bms_is_empty(info->left_relids)) return {as_plain_column(right), left};
  } else if (IsA(info->clause, ScalarArrayOpExpr)) {
    const auto* list = as<ScalarArrayOpExpr>(info->clause);
    Node* values = nth<Node>(list->args, 1);
    if (list->useOr && get_oprrest(list->opno) == F_EQSEL && !contain_var_clause(values) &&
        !contain_volatile_functions(values))
      return {as_plain_column(nth<Node>(list->args, 0)), values, /*is_list=*/true};
  }
  return {};
}

// The one column that the condition reads, or null if there are more or none.
Var* only_column(const RestrictInfo* info) {
  Var* only = nullptr;
  for (Var* column : each<Var>(pull_var_clause(as_node(info->clause), PVC_RECURSE_PLACEHOLDERS))) {
    if (column->varattno <= 0 || (only != nullptr && only->varattno != column->varattno)) return nullptr;
    only = column;
  }
  return only;
}

// The bits of all the expressions that the test's column is known to equal. The server merges `a = 1` and `a = $1` into
// one equivalence class, and keeps a single condition on `a`.
std::uint64_t value_bits(ComparedValues& values, PlannerInfo* root, const RestrictInfo* info, const ColumnTest& test) {
  Node* estimated = test.value == nullptr ? nullptr : values.estimate(root, test.value);
  std::uint64_t bits = estimated == nullptr ? 0 : values.bit(estimated);
  const EquivalenceClass* equals = info->left_ec;
  while (equals != nullptr && equals->ec_merged != nullptr) equals = equals->ec_merged;
  bool is_opaque = estimated == nullptr || contain_subplans(estimated);
  for (const EquivalenceMember* member : each<EquivalenceMember>(equals == nullptr ? NIL : equals->ec_members)) {
    if (!member->em_is_const) continue;
    bits |= values.bit(as_node(member->em_expr));
    is_opaque |= IsA(member->em_expr, Param) && as<Param>(member->em_expr)->paramkind == PARAM_EXEC;
  }
  // A policy's subquery is planned for each table apart, so its results cannot be compared. All such policies, and all
  // that are not equalities, are taken to agree if their columns have one type.
  is_opaque |= estimated != nullptr && IsA(estimated, Param) && as<Param>(estimated)->paramkind == PARAM_EXEC;
  if (is_opaque && is_from_policy(root, info))
    bits |= values.bit(as_node(makeNullConst(test.column->vartype, -1, InvalidOid)));
  return bits;
}

double selectivity_in(const StatisticsSource& source, const ir::Table& table, const RestrictInfo* info) {
  Node* condition = as_node(deep_copy(info->clause));
  for (Var* column : each<Var>(pull_var_clause(condition, PVC_RECURSE_PLACEHOLDERS))) source.adopt(table, column);
  return clause_selectivity(source.root, condition, 0, JOIN_INNER, nullptr);
}

// Adds a further condition on a column that is fixed already. The query's own condition overrides a policy's.
void combine(ir::FixedColumn& known, const ir::FixedColumn& further) {
  if (known.by_policy == further.by_policy) {
    known.selectivity = std::min(known.selectivity, further.selectivity);
  } else if (known.by_policy) {
    known.selectivity = further.selectivity;
  }
  known.values |= further.values;
  known.is_one_value |= further.is_one_value;
  known.by_policy |= further.by_policy;
}

}  // namespace

List* without_repeated_policies(const PlannerInfo* root, const RelOptInfo* rel) {
  List* conditions = rel->baserestrictinfo;
  if (root->qual_security_level == 0 || list_length(conditions) < 2) return conditions;
  for (RestrictInfo* policy : each<RestrictInfo>(rel->baserestrictinfo)) {
    const Var* column = is_from_policy(root, policy) ? only_column(policy) : nullptr;
    if (column == nullptr) continue;
    for (const RestrictInfo* own : each<RestrictInfo>(rel->baserestrictinfo)) {
      const Var* fixed = is_from_policy(root, own) ? nullptr : as_equality(own).column;
      if (fixed != nullptr && fixed->varattno == column->varattno)
        conditions = list_delete_ptr(list_copy(conditions), policy);
    }
  }
  return conditions;
}

Span<ir::FixedColumn> TableAccess::fixed_columns(const ir::Scan& scan) {
  const ServerTable& table = server_table(scan.table);
  PlannerInfo* root = planned(scan, {}).stock->root();
  RelOptInfo* rel = find_base_rel(root, 1);
  if (rel->fdwroutine != nullptr || table.features.has(Features::is_volatile) || IS_DUMMY_REL(rel)) return {};
  const Bitmapset* jointly_described = jointly_filtered_columns(root, rel);
  const bool has_joint_children = table.entry->inh && any_child_has_joint_filter(root);
  Vec<ir::FixedColumn> columns;
  for (RestrictInfo* info : each<RestrictInfo>(rel->baserestrictinfo)) {
    const bool by_policy = is_from_policy(root, info);
    ColumnTest test = as_equality(info);
    if (test.column == nullptr && by_policy) test = {only_column(info)};
    if (test.column == nullptr) continue;
    const int attribute = test.column->varattno;
    const DescribedColumn described = describe(scan, attribute, *statement_.catalog.type_of(as_node(test.column)));
    const ir::FixedColumn column{
        .attribute = attribute,
        .stored = described.stored,
        .selectivity = table.entry->inh ? selectivity_in(described.source, table, info)
                                        : clause_selectivity(root, as_node(info), 0, JOIN_INNER, nullptr),
        .values = value_bits(values_, root, info, test),
        .is_one_value = test.value != nullptr && !test.is_list,
        .by_policy = by_policy,
        .has_joint_statistics = has_joint_children || bms_is_member(attribute, jointly_described)};
    if (column.selectivity <= 0) continue;
    const auto known = std::ranges::find(columns, attribute, &ir::FixedColumn::attribute);
    if (known == columns.end()) {
      columns.push_back(column);
    } else {
      combine(*known, column);
    }
  }
  return ir::keep(columns);
}

}  // namespace pg
