// The members of Scope (scope.h) that translate the expression nodes whose meaning depends on the surrounding query:
// Vars, aggregates, window calls and subqueries. ServerCatalog translates all other nodes.
#include "pg/compat/json_nodes.h"
#include "pg/compat/query_tree.h"
#include "pg/support/tree_walk.h"
#include "pg/translate/scope.h"

namespace pg {
namespace {

ir::SubqueryKind kind_of(const SubLink* link) {
  switch (link->subLinkType) {
    case EXISTS_SUBLINK: return ir::SubqueryKind::exists;
    case ALL_SUBLINK: return ir::SubqueryKind::all;
    case ANY_SUBLINK: return ir::SubqueryKind::any;
    case ROWCOMPARE_SUBLINK: return ir::SubqueryKind::row;
    case EXPR_SUBLINK: return ir::SubqueryKind::value;
    case ARRAY_SUBLINK: return ir::SubqueryKind::array;
    default: throw Unsupported{Reason::unknown_construct};
  }
}

// Replaces the CaseTestExpr placeholder in a cast expression with `value`.
struct PlaceholderFiller {
  Node* value;
  Node* operator()(Node* node) const {
    if (node == nullptr) return nullptr;
    return IsA(node, CaseTestExpr) ? value : map_children(node, *this);
  }
};

// Reduces JSON_ARRAYAGG or JSON_OBJECTAGG to its underlying aggregate and an optional cast. EXPLAIN requires the
// aggregate to be directly inside the constructor node, but our plan may compute it in a node further down.
Node* unwrap_json_aggregate(const compat::JsonConstructor& wrapper) {
  return wrapper.coercion == nullptr ? wrapper.aggregate : PlaceholderFiller{wrapper.aggregate}(wrapper.coercion);
}

// Whether a key of grouping sets reads no column. The server then nulls it only in its own entry of the select list,
// and computes it anew for any other use.
bool keeps_its_value(Node* key) {
  return !contain_vars_of_level(key, 0) && !contain_volatile_functions(key) && !expression_returns_set(key);
}

}  // namespace

Scope& Scope::ancestor(Index levels_up) {
  Scope* scope = this;
  for (; levels_up > 0 && scope != nullptr; --levels_up) scope = scope->parent_;
  if (scope == nullptr) throw Unsupported{Reason::unknown_construct};
  return *scope;
}

ScalarRef Scope::expression(Node* node) { return folded_expression(IsA(node, Var) ? node : fold(node)); }

ScalarRef Scope::condition(Node* node) {
  if (node == nullptr) return build_.boolean(true);
  // canonicalize_qual also factors common conjuncts out of an OR, which often exposes a join's equality.
  return folded_expression(as_node(canonicalize_qual(as<Expr>(fold(node)), false)));
}

ScalarRef Scope::folded_expression(Node* node) {
  return statement_.catalog.to_scalar(build_, node, [&](Node* part) { return special(part); });
}

// The callback for ServerCatalog::to_scalar. Translates a node that depends on the query, and returns null for any
// other.
ScalarRef Scope::special(Node* node) {
  // Decide whether the node must be compared with the grouping keys. Since 18 the parser has already replaced each use
  // of a key with a Var, unless the key is a bare outer column.
  const bool may_be_key = IsA(node, Var) ? as<Var>(node)->varlevelsup > 0 && query_->groupingSets != NIL
                                         : !compat::has_group_entries && !IsA(node, Const);
  for (std::size_t i = 0; grouped_ && may_be_key && i < group_keys_.size(); ++i) {
    if (!equal(node, group_keys_[i].expression)) continue;
    // The stock planner plans each copy of a subquery apart, and then no longer finds them equal.
    if (query_->groupingSets == NIL || !checkExprHasSubLink(node) || !keeps_its_value(node))
      return build_.column(group_keys_[i].column);
  }
  if (IsA(node, Var)) return ancestor(as<Var>(node)->varlevelsup).variable(as<Var>(node));
  if (const auto json = compat::as_json_constructor(node); json && json->aggregate != nullptr)
    return folded_expression(unwrap_json_aggregate(*json));
  switch (nodeTag(node)) {
    case T_Aggref: return aggregate(node, as<Aggref>(node)->agglevelsup);
    case T_GroupingFunc: return aggregate(node, as<GroupingFunc>(node)->agglevelsup);
    case T_WindowFunc: return window_call(as<WindowFunc>(node));
    case T_SubLink: return sublink(as<SubLink>(node));
    case T_Param:
      if (as<Param>(node)->paramkind == PARAM_EXTERN) return nullptr;
      for (const auto& [id, value] : assigned_values_) {
        if (as<Param>(node)->paramkind == PARAM_MULTIEXPR && as<Param>(node)->paramid == id) return value;
      }
      if (as<Param>(node)->paramkind != PARAM_SUBLINK) throw Unsupported{Reason::unknown_construct};
      return build_.column(sublink_outputs_.at(as<Param>(node)->paramid - 1));
    case T_CurrentOfExpr: throw Unsupported{Reason::current_of};
    case T_PlaceHolderVar: throw Unsupported{Reason::unknown_construct};
    default: return nullptr;
  }
}

ScalarRef Scope::variable(const Var* var) {
  if (compat::is_group_entry(entry(var->varno))) {
    const GroupKey& key = group_keys_.at(var->varattno - 1);
    if (query_->groupingSets == NIL || !keeps_its_value(key.expression)) return build_.column(key.column);
    // The server takes the value from a row of the group, and the grand total of an empty input has none.
    const ColumnId rows = column_of_aggregate(build_.builtin(ir::Builtin::count_rows, {}));
    return build_.builtin(ir::Builtin::when, {build_.compare(ir::Comparison::greater, rows, build_.bigint(0)),
                                              folded_expression(key.expression)});
  }
  for (std::size_t i = 0; !compat::has_group_entries && grouped_ && i < group_keys_.size(); ++i) {
    const auto* key = IsA(group_keys_[i].expression, Var) ? as<Var>(group_keys_[i].expression) : nullptr;
    if (key != nullptr && key->varlevelsup == 0 && key->varno == var->varno && key->varattno == var->varattno) {
      return build_.column(group_keys_[i].column);
    }
  }
  for (const auto& [attribute, column] : source(var->varno).columns) {
    if (attribute != var->varattno) continue;
    // An ungrouped column, which the parser has checked is functionally dependent on the keys.
    if (grouped_) carried_.add(column);
    return build_.column(column);
  }
  throw Unsupported{Reason::unknown_construct};
}

// Translates an Aggref or a GroupingFunc, and returns a reference to its result column. The call is added to the block
// `levels_up` levels out, because an aggregate belongs to the block whose columns it reads.
ScalarRef Scope::aggregate(Node* call, Index levels_up) {
  Scope& owner = ancestor(levels_up);
  // Translate an ordered-set aggregate's direct arguments over the groups: they are computed once per group, and see
  // the nulls of a grouping set.
  List* direct_args = NIL;
  for (Node* arg : each<Node>(IsA(call, Aggref) ? as<Aggref>(call)->aggdirectargs : NIL))
    direct_args = lappend(direct_args, statement_.catalog.stand_in(folded_expression(arg)));

  const bool was_grouped = std::exchange(owner.grouped_, false);
  const bool was_grouped_here = &owner == this ? was_grouped : std::exchange(grouped_, false);
  if (IsA(call, Aggref)) {
    Aggref* copy = flat_copy(as<Aggref>(call));
    copy->agglevelsup = 0;
    copy->aggdirectargs = direct_args;
    call = as_node(copy);
  } else {
    GroupingFunc* copy = flat_copy(as<GroupingFunc>(call));
    copy->agglevelsup = 0;
    copy->args = NIL;
    for (int i = 0; i < list_length(copy->refs); ++i) {
      const auto key = std::ranges::find(owner.group_keys_, Index(list_nth_int(copy->refs, i)), &GroupKey::reference);
      copy->args = lappend(copy->args, statement_.catalog.stand_in(build_.column(key->column)));
    }
    call = as_node(copy);
  }
  const ScalarRef value = statement_.catalog.to_call(build_, call, [&](Node* part) { return special(part); });
  grouped_ = was_grouped_here;
  owner.grouped_ = was_grouped;
  return build_.column(owner.column_of_aggregate(value));
}

ColumnId Scope::column_of_aggregate(ScalarRef call) {
  auto known = std::ranges::find(aggregates_, call, &ir::Item::value);
  if (known == aggregates_.end())
    known = aggregates_.insert(known, build_.new_item(call, statement_.catalog.describe(call->function)));
  return known->column;
}

ScalarRef Scope::window_call(WindowFunc* call) {
  const ScalarRef value = statement_.catalog.to_call(build_, as_node(call), [&](Node* part) { return special(part); });
  for (const WindowCall& known : window_calls_) {
    if (known.item.value == value) return build_.column(known.item.column);
  }
  window_calls_.push_back({call->winref, build_.new_item(value, statement_.catalog.describe(value->function))});
  return build_.column(window_calls_.back().item.column);
}

ScalarRef Scope::sublink(SubLink* link) {
  const ir::SubqueryKind kind = kind_of(link);
  const bool exists = kind == ir::SubqueryKind::exists;
  const bool is_joined = list_member_ptr(joined_subqueries_, link->subselect);
  Scope inner(statement_, as<Query>(link->subselect), this);
  Block block = translate_within(inner, /*may_merge=*/is_joined, exists ? Wanted{} : Wanted{0}, exists);
  ir::Output output{exists ? Vec<ColumnId>() : block.columns()};
  if (kind == ir::SubqueryKind::array) output.order = block.order;

  ScalarRef test = nullptr;
  if (link->testexpr != nullptr) {
    Vec<ColumnId> enclosing = std::exchange(sublink_outputs_, output.columns);
    test = folded_expression(link->testexpr);
    sublink_outputs_ = std::move(enclosing);
  }
  const ScalarRef subquery = build_.subquery(kind, statement_.catalog.type_of(as_node(link)),
                                             build_.node(std::move(output), {block.rel}), test);
  if (is_joined) rechecked_->joined.push_back(subquery);
  return subquery;
}

}  // namespace pg
