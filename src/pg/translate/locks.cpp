// The members of Scope (scope.h) that translate FOR UPDATE and its kin, and that note what the recheck of a lock or a
// write must know about the block (ir/recheck.h). The recheck follows the stock planner in which subqueries it looks
// into.
#include "pg/access/scan_expressions.h"
#include "pg/catalog/descendants.h"
#include "pg/compat/permissions.h"
#include "pg/compat/planner.h"
#include "pg/translate/scope.h"

extern "C" {
#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/pg_inherits.h"
#include "optimizer/subselect.h"
#include "parser/analyze.h"
#include "utils/rel.h"
}

namespace pg {
namespace {

static_assert(ir::address_attribute == SelfItemPointerAttributeNumber);

// Whether the stock planner merges a subquery into the block that reads it.
bool is_pulled_up(const Query* query) {
  return query->setOperations == nullptr && !query->hasAggs && !query->hasWindowFuncs && !query->hasTargetSRFs &&
         query->groupClause == NIL && query->groupingSets == NIL && query->havingQual == nullptr &&
         query->sortClause == NIL && query->distinctClause == NIL && query->limitOffset == nullptr &&
         query->limitCount == nullptr && !query->hasForUpdate && query->cteList == NIL &&
         !contain_volatile_functions(as_node(query->targetList));
}

// Whether the stock planner turns the subquery into a join, if it is a conjunct of a condition that applies to the
// relations `available`.
bool becomes_join(Statement& statement, const Query* block, SubLink* link, Relids available) {
  // The server's tests go on to make the join, and so need a range table of their own.
  PlannerInfo* root = make_empty_root(statement.glob);
  root->parse->rtable = list_copy(block->rtable);
  compat::set_permission_infos(root->parse, list_copy(compat::permission_infos(block)));
  if (link->subLinkType == ANY_SUBLINK)
    return !compat::becomes_in_list(root, link) && convert_ANY_sublink_to_join(root, link, available) != nullptr;
  return link->subLinkType == EXISTS_SUBLINK && convert_EXISTS_sublink_to_join(root, link, false, available) != nullptr;
}

// The Vars that identify a row of the table at range-table position `index`.
List* identity_vars(const RangeTblEntry* table, int index) {
  List* vars = list_make1(makeVar(index, SelfItemPointerAttributeNumber, TIDOID, -1, InvalidOid, 0));
  const bool may_have_children =
      table->relkind == RELKIND_PARTITIONED_TABLE || (table->inh && has_subclass(table->relid));
  return may_have_children ? lappend(vars, makeVar(index, TableOidAttributeNumber, OIDOID, -1, InvalidOid, 0)) : vars;
}

// A ROW of all the columns of the table at range-table position `index`, of the table's own type.
Node* whole_row_of(Oid table, int index) {
  Relation relation = table_open(table, NoLock);
  RowExpr* row = makeNode(RowExpr);
  row->row_typeid = relation->rd_rel->reltype;
  row->row_format = COERCE_IMPLICIT_CAST;
  for (int i = 0; i < RelationGetNumberOfAttributes(relation); ++i) {
    const auto* column = TupleDescAttr(RelationGetDescr(relation), i);
    Node* field =
        column->attisdropped
            ? as_node(makeNullConst(INT4OID, -1, InvalidOid))
            : as_node(makeVar(index, column->attnum, column->atttypid, column->atttypmod, column->attcollation, 0));
    row->args = lappend(row->args, field);
  }
  table_close(relation, NoLock);
  return as_node(row);
}

// Those of the conditions by which the stock planner may prune the table's partitions, as expressions over relation 1.
List* pruning_conditions(Statement& statement, Rel rows, Span<ScalarRef> conditions) {
  const auto& scan = (rows->is<ir::Scan>() ? rows : rows->input())->as<ir::Scan>();
  const ServerTable& table = server_table(scan.table);
  if (!table.entry->inh || table.has_newer_constraints) return NIL;
  ScanExpressions expression(statement, scan.attributes);
  List* usable = NIL;
  for (const ScalarRef condition : conditions) {
    if (!condition->has(Features::is_volatile | Features::has_subquery) && condition->columns.is_subset_of(scan.output))
      usable = lappend(usable, expression(condition));
  }
  return usable;
}

}  // namespace

// Returns whether the block locks its rows itself. One that is merged into a locking block leaves that to it.
bool Scope::begin_locks() {
  if (query_->rowMarks == NIL) return false;
  CheckSelectLocking(query_, nth<RowMarkClause>(query_->rowMarks, 0)->strength);
  if (query_->limitOption == LIMIT_OPTION_WITH_TIES)
    throw Unsupported{Reason::no_recheck, "WITH TIES compares sort keys that a recheck may change."};
  const bool locks_itself = rechecked_ == nullptr;
  if (locks_itself) rechecked_ = ir::make<ir::RecheckedBlock>();
  for (const RowMarkClause* clause : each<RowMarkClause>(query_->rowMarks)) {
    const RangeTblEntry* table = entry(static_cast<int>(clause->rti));
    if (table->rtekind != RTE_RELATION) continue;
    if (has_foreign_rows(table)) throw Unsupported{Reason::row_locks};
    mark_table(static_cast<int>(clause->rti), clause);
  }
  return locks_itself;
}

// Adds a target to the recheck. Rows are locked in the order of these calls.
void Scope::mark_table(int index, const RowMarkClause* lock) {
  marked_.push_back({index, rechecked_->targets.size(), ir::make<ServerMark>(ir::MarkedTable{}, lock)});
  rechecked_->targets.push_back({.mark = {marked_.back().mark}});
  further_mentions_ =
      lappend(lappend(further_mentions_, identity_vars(entry(index), index)), entry(index)->securityQuals);
}

// Completes the recheck's target for range-table entry `index`, if there is one, once its `rows` are translated.
void Scope::note_table(int index, const ServerTable* table, Rel rows) {
  const auto marked = std::ranges::find(marked_, index, &Marked::index);
  if (marked == marked_.end()) return;
  marked->mark->table = table;
  ir::RecheckedBlock::Target target{rows, {marked->mark}};
  for (const Var* var : each<Var>(identity_vars(entry(index), index)))
    target.mark.identity.push_back(variable(var)->column);
  for (Node* policy : each<Node>(entry(index)->securityQuals)) target.policies.push_back(condition(policy));
  for (const auto& [attribute, column] : source(index).columns) {
    if (attribute == 0) target.whole_row = {column, folded_expression(whole_row_of(table->id, index))};
  }
  rechecked_->targets[marked->position] = std::move(target);
}

// Translates a subquery whose tables the recheck looks into if the stock planner would merge them into this block.
Block Scope::translate_within(Scope& inner, bool may_merge, const Wanted& wanted, bool existence) {
  const bool merges = rechecked_ != nullptr && may_merge && (existence || is_pulled_up(inner.query_));
  if (merges) inner.rechecked_ = rechecked_;
  Block block = inner.translate(wanted, existence);
  if (rechecked_ != nullptr && !merges) rechecked_->held.push_back(block.rel);
  return block;
}

// Notes the subqueries of a WHERE or an ON that the stock planner turns into joins. It decides that before it folds any
// constants. If `only` is not zero, they may read no other range-table entry.
void Scope::note_joined_subqueries(Node* condition, int only) {
  if (rechecked_ == nullptr || condition == nullptr) return;
  ir::check_interrupts();
  for (Node* conjunct : each<Node>(is_andclause(condition) ? as<BoolExpr>(condition)->args : NIL))
    note_joined_subqueries(conjunct, only);
  const bool is_negated = is_notclause(condition);
  if (is_negated) condition = as_node(get_notclausearg(condition));
  if (!IsA(condition, SubLink) || (is_negated && as<SubLink>(condition)->subLinkType != EXISTS_SUBLINK)) return;
  Relids available = only != 0 ? bms_make_singleton(only) : bms_add_range(nullptr, 1, list_length(query_->rtable));
  if (becomes_join(statement_, query_, as<SubLink>(condition), available))
    joined_subqueries_ = lappend(joined_subqueries_, as<SubLink>(condition)->subselect);
}

ir::Recheck Scope::recheck(Rel rows, const ColumnSet& wanted) {
  const auto [recheck, restrictions] = ir::derive_recheck(build_, *rechecked_, rows, wanted);
  for (const ir::RecheckedBlock::Target& target : rechecked_->targets)
    const_cast<ServerMark&>(server_mark(target.mark)).restrictions =
        pruning_conditions(statement_, target.rows, restrictions);
  return recheck;
}

// Locks the rows, whose outputs have all been computed. They keep their order, but no sort key describes it any more.
Rel Scope::lock(Rel rows, Block& block) {
  if (rechecked_->targets.empty()) return rows;
  ColumnSet outputs;
  for (const Target& target : targets_) {
    if (target.value != nullptr) outputs.add(target.value->column);
  }
  block.is_sequence |= !block.order.empty();
  return build_.node(ir::Lock{outputs, std::exchange(block.order, {}), recheck(rows, outputs)}, {rows});
}

}  // namespace pg
