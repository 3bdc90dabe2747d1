#include "pg/access/stock_block.h"

#include "pg/access/scan_expressions.h"
#include "pg/compat/planner.h"
#include "pg/compat/query_tree.h"
#include "pg/support/tree_walk.h"

namespace pg {
namespace {

// Copies a query, and replaces each Var of an enclosing block by a placeholder: a Param whose id is minus the Var's
// position in `found`, counted from one.
struct OuterReferenceCutter {
  List** found;
  Index depth = 0;

  Node* operator()(Node* node) const {
    if (node == nullptr) return nullptr;
    if (IsA(node, Query)) return as_node(map_query(as<Query>(node), OuterReferenceCutter{found, depth + 1}));
    if (!IsA(node, Var) || as<Var>(node)->varlevelsup < depth) return map_children(node, *this);
    Var* var = flat_copy(as<Var>(node));
    var->varlevelsup -= depth - 1;
    int position = 0;
    while (position < list_length(*found) && !equal(list_nth(*found, position), var)) ++position;
    if (position == list_length(*found)) *found = lappend(*found, var);
    Param* placeholder = makeNode(Param);
    placeholder->paramkind = PARAM_EXEC;
    placeholder->paramid = -(position + 1);
    placeholder->paramtype = var->vartype;
    placeholder->paramtypmod = var->vartypmod;
    placeholder->paramcollid = var->varcollid;
    placeholder->location = -1;
    return as_node(placeholder);
  }
};

// Copies a query, and replaces the placeholders of OuterReferenceCutter by their values.
struct PlaceholderFiller {
  Span<Node*> values;

  Node* operator()(Node* node) const {
    if (node == nullptr) return nullptr;
    if (IsA(node, Query)) return as_node(map_query(as<Query>(node), *this));
    if (!IsA(node, Param) || as<Param>(node)->paramid >= 0) return map_children(node, *this);
    return deep_copy(values[-as<Param>(node)->paramid - 1]);
  }
};

// Returns a SELECT, with an empty target list, that reads the block as relation 1.
Query* select_from(Query* block) {
  RangeTblEntry* entry = makeNode(RangeTblEntry);
  entry->rtekind = RTE_SUBQUERY;
  entry->subquery = block;
  entry->inFromCl = true;
  entry->eref = makeAlias("block", NIL);
  for (const TargetEntry* target : each<TargetEntry>(block->targetList)) {
    if (target->resjunk) continue;
    const char* name = target->resname != nullptr ? target->resname : "?column?";
    entry->eref->colnames = lappend(entry->eref->colnames, makeString(pstrdup(name)));
  }
  RangeTblRef* reference = makeNode(RangeTblRef);
  reference->rtindex = 1;
  Query* query = makeNode(Query);
  query->commandType = CMD_SELECT;
  query->rtable = list_make1(entry);
  query->jointree = makeFromExpr(list_make1(reference), nullptr);
  return query;
}

bool is_computed_output(const Query* query, int attribute);

// Whether an expression of the query is anything but a table's column or an aggregate, seen through joins, groupings
// and subqueries.
bool is_computed_value(const Query* query, const Node* value) {
  check_stack_depth();
  if (IsA(value, RelabelType)) return is_computed_value(query, as_node(as<RelabelType>(value)->arg));
  if (IsA(value, Aggref) || IsA(value, Const) || IsA(value, Param)) return false;
  const auto* var = as<Var>(value);
  if (!IsA(value, Var) || var->varlevelsup != 0 || var->varattno <= 0) return true;
  const RangeTblEntry* entry = rt_fetch(var->varno, query->rtable);
  if (entry->rtekind == RTE_SUBQUERY) return is_computed_output(entry->subquery, var->varattno);
  if (entry->rtekind == RTE_RELATION) return get_attgenerated(entry->relid, var->varattno) != '\0';
  const List* definitions = entry->rtekind == RTE_JOIN ? entry->joinaliasvars : compat::group_expressions(entry);
  return definitions == NIL || is_computed_value(query, nth<Node>(definitions, var->varattno - 1));
}

bool is_computed_output(const Query* query, int attribute) {
  return query->setOperations != nullptr ||
         is_computed_value(query, as_node(nth<TargetEntry>(query->targetList, attribute - 1)->expr));
}

}  // namespace

StockBlock::StockBlock(Statement& statement, const Query* query)
    : statement_(statement), query_(as<Query>(OuterReferenceCutter{&outer_references_}(as_node(query)))) {}

bool StockBlock::is_computed(int attribute) const { return is_computed_output(query_, attribute); }

StockBlock::Planned* StockBlock::plan(const ir::Generate& generate, const ir::BlockRequest& request,
                                      const ColumnSet& outputs) {
  auto* planned = ir::make<Planned>(&generate, request, outputs.list());
  ScanExpressions expression(statement_, generate.attributes);
  Vec<Node*> values;
  for (const ScalarRef arg : generate.args) values.push_back(expression(arg));
  Query* query = select_from(as<Query>(PlaceholderFiller{values}(as_node(deep_copy(query_)))));

  for (const ColumnId column : planned->layout) {
    const auto position = static_cast<AttrNumber>(list_length(query->targetList) + 1);
    Node* value = expression(statement_.build.column(column));
    query->targetList = lappend(query->targetList, makeTargetEntry(as<Expr>(value), position, nullptr, false));
  }
  if (generate.filter != nullptr) query->jointree->quals = expression(generate.filter);
  add_sort_clause(statement_.build, query, planned->layout, request.order);
  if (const ir::Limit* limit = request.limit) {
    query->limitCount = limit->count == nullptr ? nullptr : expression(limit->count);
    query->limitOffset = limit->offset == nullptr ? nullptr : expression(limit->offset);
    query->limitOption = LIMIT_OPTION_COUNT;
  }

  const double tuple_fraction = request.fraction < 1 ? request.fraction : 0;  // Zero stands for all rows.
  planned->params = expression.outer_params;
  planned->stock = ir::make<StockPlan>(statement_, query, expression.all_params, tuple_fraction);
  planned->path = get_cheapest_fractional_path(planned->stock->final_rel(), tuple_fraction);
  return planned;
}

StockBlock::Planned& StockBlock::planned(const ir::Generate& generate, const ir::BlockRequest& request) {
  for (Planned* known : planned_) {
    if (known->generate == &generate && known->request == request) return *known;
  }
  Planned* made = plan(generate, request, ir::columns_of(generate.attributes));
  return *planned_.emplace_back(made);
}

ir::BlockEstimate StockBlock::estimate(const ir::Generate& generate, const ir::BlockRequest& request) {
  const Path* path = planned(generate, request).path;
  return {path->rows, compat::without_disable_cost(path->startup_cost), compat::without_disable_cost(path->total_cost),
          compat::is_disabled(path)};
}

StockBlock::Finished StockBlock::finish(const ir::Generate& generate, const ir::BlockRequest& request,
                                        const ColumnSet& needed) {
  const ColumnSet outputs = needed | ir::columns_of(request.order);
  Planned* chosen = &planned(generate, request);
  if (chosen->stock->is_finished() || ColumnSet(chosen->layout) != outputs) chosen = plan(generate, request, outputs);
  return {chosen->stock->finish(chosen->path), chosen->layout, chosen->params};
}

}  // namespace pg
