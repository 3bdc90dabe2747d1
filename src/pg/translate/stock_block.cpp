// Scope::hand_to_stock_planner (scope.h): has the stock planner plan a query block whose joins, aggregates or limit a
// foreign server can do. Such a statement is reported as `mixed`.
//
// Our own rules cannot push that work down. A wrapper offers it only through callbacks that take the stock planner's
// join and upper relations, and that build the remote query from its PlannerInfo.
#include "pg/access/stock_block.h"

#include "pg/catalog/descendants.h"
#include "pg/compat/planner.h"
#include "pg/support/effects.h"
#include "pg/support/only_source.h"
#include "pg/support/tree_walk.h"
#include "pg/translate/checked_blocks.h"
#include "pg/translate/scope.h"

extern "C" {
#include "catalog/pg_class.h"
#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
}

namespace pg {
namespace {

bool takes_more_than_scans(Oid wrapper_id) {
  const ForeignDataWrapper* wrapper = GetForeignDataWrapperExtended(wrapper_id, FDW_MISSING_OK);
  if (wrapper == nullptr || !OidIsValid(wrapper->fdwhandler)) return false;
  const FdwRoutine* callbacks = GetFdwRoutine(wrapper->fdwhandler);
  return callbacks->GetForeignJoinPaths != nullptr || callbacks->GetForeignUpperPaths != nullptr;
}

// Whether the entry is a foreign table whose wrapper can push down joins or aggregates, or has such partitions. Work
// reaches a partition only in a partition-wise plan.
bool is_remote(const RangeTblEntry* entry) {
  if (entry->relkind == RELKIND_FOREIGN_TABLE) return takes_more_than_scans(wrapper_of(entry->relid));
  return entry->inh && entry->relkind == RELKIND_PARTITIONED_TABLE &&
         (enable_partitionwise_join || enable_partitionwise_aggregate) &&
         std::ranges::any_of(summarize_descendants(entry->relid).wrappers, takes_more_than_scans);
}

bool is_grouped(const Query* query) { return query->hasAggs || query->groupClause != NIL; }

// Counts the tables of a query block, including those that the stock planner would pull up into it: the tables of
// ungrouped subqueries, views and inlined CTEs, and of the semi joins that a foreign server can do.
class Census {
 public:
  int tables = 0;
  int remote = 0;

  void add(const Query* query) {
    ir::check_interrupts();
    if (query->setOperations != nullptr) return;
    for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) {
      if (entry->rtekind == RTE_SUBQUERY) add_unless_grouped(entry->subquery);
      if (entry->rtekind != RTE_RELATION || !entry->inFromCl) continue;
      tables += 1;
      remote += is_remote(entry) ? 1 : 0;
    }
    for (const CommonTableExpr* cte : each<CommonTableExpr>(query->cteList)) {
      const bool is_inlined = cte->ctematerialized == CTEMaterializeNever ||
                              (cte->ctematerialized == CTEMaterializeDefault && cte->cterefcount == 1);
      if (is_inlined && cte->cterefcount > 0 && !cte->cterecursive) add_unless_grouped(as<Query>(cte->ctequery));
    }
    if (compat::pushes_down_semi_joins && remote > 0) add_semi_joins(query->jointree->quals);
  }

 private:
  void add_unless_grouped(const Query* query) {
    if (!is_grouped(query)) add(query);
  }

  void add_semi_joins(const Node* condition) {
    if (condition == nullptr) return;
    ir::check_interrupts();
    for (const Node* conjunct : each<Node>(is_andclause(condition) ? as<BoolExpr>(condition)->args : NIL))
      add_semi_joins(conjunct);
    const auto* link = as<SubLink>(condition);
    if (!IsA(condition, SubLink) || (link->subLinkType != ANY_SUBLINK && link->subLinkType != EXISTS_SUBLINK)) return;
    Census inner;
    inner.add_unless_grouped(as<Query>(link->subselect));
    tables += inner.remote;
    remote += inner.remote;
  }
};

bool has_remote_work(const Query* query) {
  Census census;
  census.add(query);
  const bool finishes = is_grouped(query) || query->limitCount != nullptr || query->sortClause != NIL;
  return census.remote > 1 || (census.remote == 1 && census.tables == 1 && finishes);
}

// Finds references to an aggregate or a CTE of an enclosing query block and, if `counts_columns`, to its columns.
struct OuterReferenceFinder {
  bool counts_columns;
  Index depth = 0;
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query))
      return walk_query(as<Query>(node), OuterReferenceFinder{counts_columns, depth + 1}, QTW_EXAMINE_RTES_BEFORE);
    if (IsA(node, RangeTblEntry))
      return as<RangeTblEntry>(node)->rtekind == RTE_CTE && as<RangeTblEntry>(node)->ctelevelsup >= depth;
    if (IsA(node, Var)) return counts_columns && as<Var>(node)->varlevelsup >= depth;
    if (IsA(node, Aggref) && as<Aggref>(node)->agglevelsup >= depth) return true;
    if (IsA(node, GroupingFunc) && as<GroupingFunc>(node)->agglevelsup >= depth) return true;
    return walk_children(node, *this);
  }
};

}  // namespace

std::optional<Block> Scope::hand_to_stock_planner(const Wanted& wanted, bool existence) {
  if (statement_.translates_folded || writes_rows(query_) || !has_remote_work(query_)) return std::nullopt;
  // A correlated block will run once for each outer row. So we keep those that the stock planner might turn into joins.
  const bool stays_correlated = !existence && (is_grouped(query_) || query_->limitCount != nullptr);
  if (OuterReferenceFinder{/*counts_columns=*/!stays_correlated}(as_node(query_))) return std::nullopt;
  if (locks_rows(query_)) throw Unsupported{Reason::row_locks};
  statement_.stock_block = Reason::foreign_pushdown;
  add_block_and_its_from(statement_, query_);

  auto* stock = ir::make<StockBlock>(statement_, query_);
  auto* generator = ir::make<ir::Generator>(ir::Generator{.name = "stock planner", .block = stock});
  generator->features.add(Features::leader_only | Features::fallible | Features::unrepeatable);
  if (contain_volatile_functions(as_node(query_))) generator->features.add(Features::is_volatile);

  Block block;
  ir::Generate generate{generator};
  for (const Var* var : each<Var>(stock->outer_references()))
    generate.args.push_back(ancestor(var->varlevelsup).variable(var));
  for (const TargetEntry* target : each<TargetEntry>(query_->targetList)) {
    if (target->resjunk) continue;
    std::optional<ColumnId>& output = block.outputs.emplace_back();
    if (!ir::contains(wanted, 0) && !ir::contains(wanted, target->resno)) continue;
    output = build_.new_column(
        {statement_.catalog.type_of(as_node(target->expr)), target->resname != nullptr ? target->resname : "?column?"});
    generate.attributes.push_back({*output, target->resno});
  }
  block.rel = build_.node(std::move(generate));
  const RangeTblEntry* source = only_source(query_);
  block.is_sequence = query_->sortClause != NIL || (source != nullptr && source->rtekind != RTE_RELATION);
  return block;
}

}  // namespace pg
