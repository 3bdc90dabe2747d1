// Scope::hand_to_stock_planner (scope.h): has the stock planner plan a query block where it can do something that we
// cannot. It can push joins, aggregates and limits down to a foreign server, and join or aggregate partition by
// partition. Such a statement is reported as `mixed`.
#include "pg/access/generator.h"
#include "pg/support/only_source.h"
#include "pg/support/tree_walk.h"
#include "pg/translate/checked_blocks.h"
#include "pg/translate/scope.h"

extern "C" {
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

struct Census {
  int tables = 0;
  int partitioned = 0;
  // Foreign tables whose wrapper can push down joins or aggregates, and partitioned parents of such tables.
  int remote = 0;
};

bool takes_more_than_scans(Oid table) {
  if (get_rel_relkind(table) != RELKIND_FOREIGN_TABLE) return false;
  if (!OidIsValid(GetForeignDataWrapper(GetForeignServer(GetForeignServerIdByRelId(table))->fdwid)->fdwhandler))
    return false;
  const FdwRoutine* wrapper = GetFdwRoutineByRelId(table);
  return wrapper->GetForeignJoinPaths != nullptr || wrapper->GetForeignUpperPaths != nullptr;
}

bool is_remote(const RangeTblEntry* entry) {
  if (entry->relkind == RELKIND_FOREIGN_TABLE) return takes_more_than_scans(entry->relid);
  if (!entry->inh || entry->relkind != RELKIND_PARTITIONED_TABLE) return false;
  const List* children = find_inheritance_children(entry->relid, NoLock);
  return children != NIL &&
         (takes_more_than_scans(linitial_oid(children)) || takes_more_than_scans(llast_oid(children)));
}

// Counts the tables of a query block, including those in ungrouped subqueries and views, which the stock planner would
// pull up into the block.
void count_tables(const Query* query, Census& census) {
  ir::check_interrupts();
  for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) {
    if (entry->rtekind == RTE_SUBQUERY && !entry->subquery->hasAggs && entry->subquery->groupClause == NIL &&
        query->setOperations == nullptr) {
      count_tables(entry->subquery, census);
    }
    if (entry->rtekind != RTE_RELATION || !entry->inFromCl) continue;
    census.tables += 1;
    census.partitioned += entry->inh && entry->relkind == RELKIND_PARTITIONED_TABLE ? 1 : 0;
    census.remote += is_remote(entry) ? 1 : 0;
  }
}

std::optional<Reason> stock_advantage(const Query* query) {
  Census census;
  count_tables(query, census);
  const bool groups = query->hasAggs || query->groupClause != NIL;
  const bool finishes = groups || query->limitCount != nullptr || query->sortClause != NIL;
  if (census.remote > 1 || (census.remote == 1 && census.tables == 1 && finishes)) return Reason::foreign_pushdown;
  if (enable_partitionwise_join && census.partitioned > 1) return Reason::partitionwise;
  if (enable_partitionwise_aggregate && groups && census.partitioned == 1 && census.tables == 1)
    return Reason::partitionwise;
  return std::nullopt;
}

// Finds references to a column, an aggregate or a CTE of an enclosing query block.
struct OuterReferenceFinder {
  Index depth;
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query)) return walk_query(as<Query>(node), OuterReferenceFinder{depth + 1}, QTW_EXAMINE_RTES_BEFORE);
    if (IsA(node, RangeTblEntry))
      return as<RangeTblEntry>(node)->rtekind == RTE_CTE && as<RangeTblEntry>(node)->ctelevelsup >= depth;
    if (IsA(node, Var)) return as<Var>(node)->varlevelsup >= depth;
    if (IsA(node, Aggref) && as<Aggref>(node)->agglevelsup >= depth) return true;
    if (IsA(node, GroupingFunc) && as<GroupingFunc>(node)->agglevelsup >= depth) return true;
    return walk_children(node, *this);
  }
};

struct RowLockFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (!IsA(node, Query)) return walk_children(node, *this);
    return as<Query>(node)->rowMarks != NIL || walk_query(as<Query>(node), *this);
  }
};

}  // namespace

std::optional<Block> Scope::hand_to_stock_planner() {
  const auto reason = statement_.translates_folded ? std::nullopt : stock_advantage(query_);
  if (!reason || OuterReferenceFinder{0}(as_node(query_))) return std::nullopt;
  if (RowLockFinder{}(as_node(query_))) throw Unsupported{Reason::row_locks};
  statement_.stock_block = reason;
  add_block_and_its_from(statement_, query_);

  auto* planned = ir::make<StockPlan>(statement_, deep_copy(query_), Span<Param*>(), 0.0);
  const Path* best = planned->final_rel()->cheapest_total_path;
  auto* generator = ir::make<ServerGenerator>(ir::Generator{"stock planner", best->rows, best->total_cost}, nullptr,
                                              nullptr, query_, planned);
  generator->features.add(Features::leader_only | Features::fallible | Features::unrepeatable);
  if (contain_volatile_functions(as_node(query_))) generator->features.add(Features::is_volatile);

  Block block;
  ir::Generate generate{generator};
  for (const TargetEntry* target : each<TargetEntry>(query_->targetList)) {
    if (target->resjunk) continue;
    const ColumnId column = build_.new_column(
        {statement_.catalog.type_of(as_node(target->expr)), target->resname != nullptr ? target->resname : "?column?"});
    generate.attributes.push_back({column, target->resno});
    block.outputs.emplace_back(column);
  }
  block.rel = build_.node(std::move(generate));
  const RangeTblEntry* source = only_source(query_);
  block.is_sequence = query_->sortClause != NIL || (source != nullptr && source->rtekind != RTE_RELATION);
  return block;
}

}  // namespace pg
