#include "pg/catalog/policy_keys.h"

#include "pg/catalog/exposure.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "parser/parse_relation.h"
#include "rewrite/rewriteManip.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

// The name of the array subquery's column, by which it is recognised. No identifier is this long.
constexpr char key_name[] = "policy key, which an index is searched for before the policy is tested";

Node* make_sublink(SubLinkType type, Query* query) {
  SubLink* link = makeNode(SubLink);
  link->subLinkType = type;
  link->subselect = as_node(query);
  link->location = -1;
  return as_node(link);
}

Node* is_not_true(Node* condition) {
  BooleanTest* test = makeNode(BooleanTest);
  test->arg = as<Expr>(condition);
  test->booltesttype = IS_NOT_TRUE;
  test->location = -1;
  return as_node(test);
}

// Replaces the Param that stands for an IN subquery's first column with that column of relation 1.
struct OutputReader {
  Node* operator()(Node* node) const {
    if (node == nullptr || !IsA(node, Param) || as<Param>(node)->paramkind != PARAM_SUBLINK)
      return map_children(node, *this);
    const auto* output = as<Param>(node);
    return as_node(makeVar(1, static_cast<AttrNumber>(output->paramid), output->paramtype, output->paramtypmod,
                           output->paramcollid, 0));
  }
};

// `column = value`, where the column is the protected table's and the value comes from the subquery.
struct KeyEquality {
  Oid operation;  // With the column on the left.
  Oid collation;
  Node* column;
  Node* value;
};

struct KeyListFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    return IsA(node, Query) ? lists_policy_keys(as<Query>(node)) : walk_children(node, *this);
  }
};

class KeyFinder {
 public:
  KeyFinder(const ServerTable& table, Node* filter) : table_(table), filter_(filter) {}

  List* exemptions = NIL;

  // A condition that indexes can serve and that the policy implies, or null. `reaching` are the conditions that a row
  // may have to pass before the policy is tested on it.
  Node* implied_by(Node* policy, List* reaching) {
    check_stack_depth();
    if (IsA(policy, SubLink)) return implied_by_subquery(as<SubLink>(policy), reaching);
    if (!is_andclause(policy) && !is_orclause(policy)) return is_plain_key(policy) ? deep_copy(policy) : nullptr;
    List* parts = as<BoolExpr>(policy)->args;
    if (is_orclause(policy)) return implied_by_any(parts, reaching);
    List* implied = NIL;
    for (Node* part : each<Node>(parts)) {
      if (Node* key = implied_by(part, list_concat(list_delete_ptr(list_copy(parts), part), reaching)))
        implied = lappend(implied, key);
    }
    return implied == NIL ? nullptr : as_node(make_ands_explicit(implied));
  }

 private:
  Node* implied_by_any(const List* arms, List* reaching) {
    List* const earlier_exemptions = list_copy(exemptions);
    List* implied = NIL;
    bool is_complete = true;
    for (Node* arm : each<Node>(arms)) {
      Node* found = varies_by_row(arm) ? implied_by(arm, reaching) : as_exemption(arm, reaching);
      is_complete &= found != nullptr;
      List*& kind = varies_by_row(arm) ? implied : exemptions;
      kind = lappend(kind, found);
      reaching = lappend(list_copy(reaching), is_not_true(arm));
    }
    if (is_complete && KeyListFinder{}(as_node(implied))) return as_node(make_orclause(implied));
    const bool is_plain = is_complete && list_length(exemptions) == list_length(earlier_exemptions);
    exemptions = earlier_exemptions;
    return is_plain ? as_node(make_orclause(implied)) : nullptr;
  }

  // The test as it can be made before the scan starts, or null.
  Node* as_exemption(Node* test, List* reaching) const {
    if (exposure_of(test) == Exposure::none) return deep_copy(test);
    Node* is_reached = any_row_reaches(reaching);
    return is_reached == nullptr ? nullptr : as_node(make_andclause(list_make2(is_reached, deep_copy(test))));
  }

  bool is_indexed(Node* operand, Index level) const {
    const auto* var = as<Var>(IsA(operand, RelabelType) ? as_node(as<RelabelType>(operand)->arg) : operand);
    return IsA(var, Var) && var->varlevelsup == level &&
           std::ranges::any_of(table_.searchable,
                               [&](const Vec<int>& index) { return ir::contains(index, var->varattno); });
  }

  // Whether the condition is one of a policy's ordinary tests, such as `owner = me()`, for which an index might be used
  // if it stood alone. A partial index may serve a test of any column.
  static bool is_plain_key(Node* condition) {
    return varies_by_row(condition) && !contain_vars_of_level(as_node(subqueries_in(condition)), 0) &&
           exposure_of(condition) != Exposure::rows;
  }

  static List* subqueries_in(Node* node) {
    struct Lister {
      List** found;
      bool operator()(Node* part) const {
        if (part != nullptr && IsA(part, SubLink)) *found = lappend(*found, part);
        return part != nullptr && walk_children(part, *this);
      }
    };
    List* found = NIL;
    Lister{&found}(node);
    return found;
  }

  // Matches an equality of an indexed column of the query `level` levels up with a value that reads none of that query.
  KeyEquality* as_key_equality(Node* condition, Index level) const {
    const auto* test = as<OpExpr>(condition);
    if (!IsA(condition, OpExpr) || list_length(test->args) != 2) return nullptr;
    for (const int side : {0, 1}) {
      Node* column = nth<Node>(test->args, side);
      Node* value = nth<Node>(test->args, 1 - side);
      const Oid operation = side == 0 ? test->opno : get_commutator(test->opno);
      if (is_indexed(column, level) && !contain_vars_of_level(value, static_cast<int>(level)) &&
          OidIsValid(operation) && get_oprrest(operation) == F_EQSEL && op_strict(operation) &&
          is_harmless(get_opcode(operation)) && OidIsValid(get_array_type(exprType(value))) &&
          !type_is_array_domain(exprType(value)))
        return ir::make<KeyEquality>(operation, test->inputcollid, column, value);
    }
    return nullptr;
  }

  // Whether dropping a conjunct of the query's WHERE can only add rows to its result.
  static bool only_filters(const Query* query) {
    return query->setOperations == nullptr && query->cteList == NIL && !query->hasAggs && query->groupClause == NIL &&
           query->groupingSets == NIL && query->havingQual == nullptr && !query->hasWindowFuncs &&
           !query->hasTargetSRFs && !query->hasDistinctOn && query->limitOffset == nullptr;
  }

  Node* implied_by_subquery(const SubLink* link, List* reaching) {
    const bool is_in = link->subLinkType == ANY_SUBLINK;
    auto* rows = as<Query>(deep_copy(link->subselect));
    if ((!is_in && link->subLinkType != EXISTS_SUBLINK) || rows->rowMarks != NIL) return nullptr;
    KeyEquality* key = is_in ? as_key_equality(link->testexpr, 0) : nullptr;
    if (key != nullptr) key->value = OutputReader{}(key->value);

    const bool is_correlated = contain_vars_of_level(as_node(rows), 1);
    if (is_correlated) {
      if (!only_filters(rows) || (is_in && rows->limitCount != nullptr)) return nullptr;
      auto* where = as<Expr>(std::exchange(rows->jointree->quals, nullptr));
      for (Node* conjunct :
           each<Node>(make_ands_implicit(where == nullptr ? nullptr : canonicalize_qual(where, false)))) {
        if (!contain_vars_of_level(conjunct, 1)) {
          rows->jointree->quals = make_and_qual(rows->jointree->quals, conjunct);
        } else if (!is_in && key == nullptr && (key = as_key_equality(conjunct, 1)) != nullptr) {
          rows->targetList = list_make1(makeTargetEntry(as<Expr>(key->value), 1, pstrdup("key"), false));
          rows->sortClause = rows->distinctClause = NIL;
          rows->limitCount = nullptr;
          key->value = as_node(makeVarFromTargetEntry(1, nth<TargetEntry>(rows->targetList, 0)));
          IncrementVarSublevelsUp(key->column, -1, 1);
        }
      }
    }
    if (key == nullptr || contain_vars_of_level(as_node(rows), 1)) return nullptr;

    Query* keys = select_from(rows, key->value);
    const Exposure exposure = exposure_of(as_node(keys));
    if (is_correlated && exposure == Exposure::rows) return nullptr;
    if (exposure != Exposure::none && (keys->jointree->quals = any_row_reaches(reaching)) == nullptr) return nullptr;

    ScalarArrayOpExpr* search = makeNode(ScalarArrayOpExpr);
    search->opno = key->operation;
    search->opfuncid = get_opcode(key->operation);
    search->useOr = true;
    search->inputcollid = key->collation;
    search->args = list_make2(deep_copy(key->column), make_sublink(ARRAY_SUBLINK, keys));
    search->location = -1;
    return as_node(search);
  }

  static Query* select_from(Query* rows, Node* value) {
    Query* query = makeNode(Query);
    query->commandType = CMD_SELECT;
    query->hasSubLinks = true;
    query->rtable = list_make1(
        addRangeTableEntryForSubquery(make_parsestate(nullptr), rows, makeAlias("policy", NIL), false, true)->p_rte);
    RangeTblRef* reference = makeNode(RangeTblRef);
    reference->rtindex = 1;
    query->jointree = makeFromExpr(list_make1(reference), nullptr);
    query->targetList = list_make1(makeTargetEntry(as<Expr>(value), 1, pstrdup(key_name), false));
    return query;
  }

  // Builds `EXISTS (SELECT FROM table WHERE ...)`, without the table's policies, over the conditions that the server
  // could test before a policy's subquery. Null if one of them may not see every row.
  Node* any_row_reaches(List* reaching) const {
    if (exposure_of(as_node(reaching)) == Exposure::rows ||
        contain_vars_of_level(as_node(subqueries_in(as_node(reaching))), 0))
      return nullptr;
    List* conditions = list_copy(reaching);
    for (Node* own : each<Node>(make_ands_implicit(as<Expr>(filter_)))) {
      if (!contain_leaked_vars(own)) conditions = lappend(conditions, own);
    }
    Query* rows = table_.make_query();
    rt_fetch(1, rows->rtable)->securityQuals = NIL;
    rows->jointree->quals = as_node(deep_copy(make_ands_explicit(conditions)));
    return make_sublink(EXISTS_SUBLINK, rows);
  }

  const ServerTable& table_;
  Node* filter_;
};

// A virtual column stands for an expression, which could fail on any row.
bool policies_read_virtual_column(const ServerTable& table) {
  for (const Var* var : each<Var>(pull_vars_of_level(as_node(table.entry->securityQuals), 0))) {
    if (var->varattno == InvalidAttrNumber || (var->varattno > 0 && table.virtual_column(var->varattno, 1) != nullptr))
      return true;
  }
  return false;
}

}  // namespace

PolicyKeys find_policy_keys(PlannerInfo* root, const ServerTable& table, Node* filter) {
  if (policies_read_virtual_column(table)) return {};
  KeyFinder finder(table, filter);
  List* conditions = NIL;
  List* reaching = NIL;
  bool has_keys = false;
  for (Node* written : each<Node>(table.entry->securityQuals)) {
    Node* policy = eval_const_expressions(root, written);
    Node* implied = finder.implied_by(policy, reaching);
    List* keys = NIL;
    for (Node* key : each<Node>(implied == nullptr ? NIL : make_ands_implicit(as<Expr>(implied)))) {
      if (KeyListFinder{}(key)) keys = lappend(keys, key);
    }
    has_keys |= keys != NIL;
    conditions = lappend(conditions, keys);
    reaching = lappend(reaching, policy);
  }
  return has_keys ? PolicyKeys{conditions, finder.exemptions} : PolicyKeys{};
}

void apply_policy_use(PlannerInfo* root, const ServerTable& table, ir::PolicyUse use, Query* scan) {
  const PolicyKeys keys = find_policy_keys(root, table, scan->jointree->quals);
  Node* is_exempt = keys.exemptions == NIL ? makeBoolConst(false, false) : as_node(make_orclause(keys.exemptions));
  const bool is_by_keys = use == ir::PolicyUse::by_keys;
  scan->jointree->quals = make_and_qual(scan->jointree->quals, is_by_keys ? is_not_true(is_exempt) : is_exempt);
  List* levels = rt_fetch(1, scan->rtable)->securityQuals;
  for (int i = 0; is_by_keys && i < list_length(keys.conditions); ++i) {
    for (Node* key : each<Node>(nth<List>(keys.conditions, i)))
      lfirst(list_nth_cell(levels, i)) = make_and_qual(nth<Node>(levels, i), key);
  }
}

bool lists_policy_keys(const Query* subquery) {
  const char* name = subquery->targetList == NIL ? nullptr : nth<TargetEntry>(subquery->targetList, 0)->resname;
  return name != nullptr && strcmp(name, key_name) == 0;
}

}  // namespace pg
